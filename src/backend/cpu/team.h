#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace regard::cpu {

class SharingAccount;

// A worker's part of a loop.
struct Share {
  int begin = 0;
  int end = 0;
  int worker = 0;  // below Team::size(), for picking scratch memory
};

// How a back end divides its loops among threads. Copies are the same team.
class Team {
 public:
  explicit Team(int threads);

  int size() const { return threads_; }

  // Calls body(share) on each worker with its part of [0, count). `cost` is a rough count of the
  // cycles that one item takes: a loop too short to pay for the hand-over stays on this thread.
  // The body must not throw, and its results must not depend on how the loop is divided.
  template <class Body>
  void parallel_for(int count, int64_t cost, const Body& body) const {
    run(count, cost, &body,
        [](const void* erased, Share share) { (*static_cast<const Body*>(erased))(share); });
  }

  // Calls body(i) for each i in [0, count).
  template <class Body>
  void for_each(int count, int64_t cost, const Body& body) const {
    parallel_for(count, cost, [&](Share share) {
      for (int i = share.begin; i < share.end; ++i) body(i);
    });
  }

  // For a team of one, which then does only this part of each loop. Others do the rest.
  void take_part(int index, int parts) const { *part_ = {index, parts}; }

  // Calls body(worker) on all the threads at once, so they may wait for each other. It returns how
  // long it waited, and must not throw. False, with no call made, if the threads cannot be had.
  bool run_together(const std::function<std::chrono::nanoseconds(int)>& body) const;

  // As Workers::run.
  void run_jobs(int count, const std::function<void(int, int)>& job) const;

 private:
  struct Part {
    int index = 0, parts = 1;
  };

  void run(int count, int64_t cost, const void* body, void (*call)(const void*, Share)) const;

  int threads_;
  std::shared_ptr<SharingAccount> account_;
  std::shared_ptr<Part> part_ = std::make_shared<Part>();
};

}  // namespace regard::cpu
