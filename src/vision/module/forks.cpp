// libvips keeps idle workers for its next job. A forked child has none of them, and would wait for
// ever on the first that it gave work to. libvips has no call that ends them, so they are all kept
// busy across a fork: the child then knows of no idle worker, and starts its own.

#include <pthread.h>
#include <vips/vips.h>

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "vision/module/module.h"

namespace regard::images {
namespace {

// libvips does not tell how many it has. Only Linux does, where alone such forks are usual.
int count_workers() {
  int count = 0;
  std::error_code absent;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", absent)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    count += name == "libvips worker" ? 1 : 0;
  }
  return count;
}

class ForkGuard {
 public:
  void begin_use() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !forking_; });
    ++uses_;
  }

  void end_use() {
    const std::lock_guard lock(mutex_);
    --uses_;
    changed_.notify_all();
  }

  void before_fork() noexcept {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !forking_; });
    forking_ = holding_ = true;
    changed_.wait(lock, [&] { return uses_ == 0; });
    try {
      hold_all_workers(lock);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the fork is not ours to fail
    }
  }

  void after_fork_in_parent() {
    clear(holding_);
    for (std::thread& holder : holders_) holder.join();
    holders_.clear();
    clear(forking_);
  }

 private:
  void clear(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = false;
    changed_.notify_all();
  }

  // A worker that has just finished is not idle yet, so libvips starts another in its place. The
  // late one is then held in a later round.
  void hold_all_workers(std::unique_lock<std::mutex>& lock) {
    constexpr int kMostRounds = 10;
    held_ = 0;
    for (int round = 0; round < kMostRounds; ++round) {
      const int workers = count_workers();
      if (held_ >= workers) return;
      if (round > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1 << round));
      while (std::ssize(holders_) < workers) holders_.emplace_back([this] { hold_worker(); });
      changed_.wait(lock, [&] { return held_ >= workers; });
    }
  }

  // Gives libvips a job of one pixel that lasts until the fork is over.
  void hold_worker() {
    const auto visit = [](VipsRegion*, void*, void* guard, void*, gboolean*) {
      static_cast<ForkGuard*>(guard)->wait_out_fork();
      return 0;
    };
    VipsImage* pixel = vips_image_new_matrix(1, 1);
    if (vips_sink(pixel, nullptr, visit, nullptr, this, nullptr) != 0) wait_out_fork();
    g_object_unref(pixel);
  }

  void wait_out_fork() {
    std::unique_lock lock(mutex_);
    if (++held_ == std::ssize(holders_)) changed_.notify_all();
    changed_.wait(lock, [&] { return !holding_; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int uses_ = 0;
  bool forking_ = false, holding_ = false;
  int held_ = 0;
  std::vector<std::thread> holders_;
};

// Never freed: a child's copy has threads that can be neither joined nor woken.
ForkGuard* guard = nullptr;

}  // namespace

void guard_forks() {
  guard = new ForkGuard;
  pthread_atfork([] { guard->before_fork(); }, [] { guard->after_fork_in_parent(); },
                 [] { guard = new ForkGuard; });
}

VipsUse::VipsUse() { guard->begin_use(); }

VipsUse::~VipsUse() { guard->end_use(); }

}  // namespace regard::images
