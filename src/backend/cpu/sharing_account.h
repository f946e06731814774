#pragma once

#include <algorithm>
#include <chrono>

namespace regard::cpu {

// Tells whether multithreading is paying off. When other programs hold the cores, a
// loop of microseconds waits a whole time slice for its last worker, and two threads can be fifty
// times slower than one. So the time saved and lost is kept as a balance, and when that runs
// out, loops stay on one thread for a while. No result depends on that.
class SharingAccount {
 public:
  using Clock = std::chrono::steady_clock;

  bool worth_sharing(Clock::time_point now) const { return now >= alone_until_; }

  // A parallel loop ran from `began` to `ended`. `busy` is its workers' total working time.
  void record(Clock::time_point began, Clock::time_point ended, Clock::duration busy) {
    saved_ = std::min(saved_ + busy - (ended - began), kMostSaved);
    if (saved_ >= Clock::duration::zero()) return;
    alone_until_ = ended + kPause;
    saved_ = kTrial;
  }

 private:
  // The time that a retry may lose. It covers waking a thread, and is small beside the pause.
  static constexpr Clock::duration kTrial = std::chrono::milliseconds(3);
  static constexpr Clock::duration kPause = std::chrono::milliseconds(100);
  // Enough to ride out a passing stall on a quiet machine.
  static constexpr Clock::duration kMostSaved = std::chrono::milliseconds(200);

  Clock::duration saved_ = kTrial;
  Clock::time_point alone_until_;
};

}  // namespace regard::cpu
