// Threads for a build without OpenMP. MinGW's would sleep between loops, and waking a thread takes
// longer than most of them last.

#include "backend/cpu/threads.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "os/process.h"
#include "tensor/buffer.h"

namespace regard::cpu {
namespace {

thread_local bool is_working = false;

// A count that one thread waits for. It spins while the next loop is likely to be near.
class alignas(kCacheLine) Counter {
 public:
  void add_one() {
    ++count_;
    if (!has_sleeper_) return;
    const std::lock_guard lock(mutex_);
    raised_.notify_one();
  }

  void await(uint64_t wanted) {
    constexpr std::chrono::milliseconds kLongestSpin{2};
    constexpr int kSpinsPerLook = 1000;
    using Clock = std::chrono::steady_clock;
    Clock::time_point began;
    for (int spins = 1; count_ < wanted; ++spins) {
      hwy::Pause();
      if (spins % kSpinsPerLook != 0) continue;
      if (spins == kSpinsPerLook) began = Clock::now();
      if (Clock::now() - began > kLongestSpin) return sleep_until(wanted);
    }
  }

 private:
  void sleep_until(uint64_t wanted) {
    std::unique_lock lock(mutex_);
    has_sleeper_ = true;
    raised_.wait(lock, [&] { return count_ >= wanted; });
    has_sleeper_ = false;
  }

  std::atomic<uint64_t> count_ = 0;
  std::atomic<bool> has_sleeper_ = false;
  std::mutex mutex_;
  std::condition_variable raised_;
};

// Helpers for one caller at a time. They last as long as the process.
class Crew {
 public:
  void run(int threads, const void* context, ThreadBody body) {
    hire(threads - 1);
    job_ = {context, body, std::min(threads, static_cast<int>(calls_.size()) + 1)};
    for (int helper = 0; helper + 1 < job_.workers; ++helper) calls_[helper].add_one();
    is_working = true;
    body(context, 0, job_.workers);
    is_working = false;
    finished_.await(called_ += job_.workers - 1);
  }

 private:
  struct Job {
    const void* context = nullptr;
    ThreadBody body = nullptr;
    int workers = 0;
  };

  void hire(int helpers) {
    while (std::ssize(calls_) < helpers) {
      Counter& calls = calls_.emplace_back();
      try {
        std::thread(&Crew::help, this, &calls, static_cast<int>(calls_.size())).detach();
      } catch (const std::system_error&) {
        return calls_.pop_back();
      }
    }
  }

  [[noreturn]] void help(Counter* calls, int worker) {
    is_working = true;
    for (uint64_t call = 1;; ++call) {
      calls->await(call);
      job_.body(job_.context, worker, job_.workers);
      finished_.add_one();
    }
  }

  Counter finished_;
  std::deque<Counter> calls_;  // of each helper
  uint64_t called_ = 0;
  Job job_;
};

// The last to come back is the first to go out, since its helpers may still be awake.
class IdleCrews {
 public:
  Crew* take() {
    const std::lock_guard lock(mutex_);
    if (crews_.empty()) return new Crew;
    Crew* crew = crews_.back();
    crews_.pop_back();
    return crew;
  }

  void give_back(Crew* crew) {
    const std::lock_guard lock(mutex_);
    crews_.push_back(crew);
  }

  const int process = os::process_id();

 private:
  std::mutex mutex_;
  std::vector<Crew*> crews_;
};

// A forked child has none of its parent's helpers, so it starts anew.
IdleCrews& idle_crews() {
  static std::atomic<IdleCrews*> current = new IdleCrews;
  IdleCrews* crews = current;
  if (crews->process != os::process_id()) current = crews = new IdleCrews;
  return *crews;
}

}  // namespace

void expect_threads() {}

void run_on_threads(int threads, const void* context, ThreadBody body) {
  if (is_working) return body(context, 0, 1);
  IdleCrews& idle = idle_crews();
  Crew* crew = idle.take();
  crew->run(threads, context, body);
  idle.give_back(crew);
}

}  // namespace regard::cpu
