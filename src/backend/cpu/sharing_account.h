#pragma once

#include <algorithm>
#include <chrono>

namespace regard::cpu {

// Tells whether dividing loops among threads is paying. When other programs hold the cores, a
// loop of microseconds waits a whole time slice for its last worker, and two threads can be fifty
// times slower than one. So the time that sharing saves and loses is summed, and when the sum runs
// out, loops stay on one thread for a while. No result depends on that.
class SharingAccount {
 public:
  using Clock = std::chrono::steady_clock;

  bool worth_sharing(Clock::time_point now) const { return now >= alone_until_; }

  // A shared loop ran from `began` to `ended`, and its workers were `busy` so long in all.
  void record(Clock::time_point began, Clock::time_point ended, Clock::duration busy) {
    saved_ = std::min(saved_ + busy - (ended - began), kMostSaved);
    if (saved_ >= Clock::duration::zero()) return;
    alone_until_ = ended + kPause;
    saved_ = kTrial;
  }

 private:
  // What a new try may lose. It covers waking a thread, and is little beside the pause.
  static constexpr Clock::duration kTrial = std::chrono::milliseconds(3);
  static constexpr Clock::duration kPause = std::chrono::milliseconds(100);
  // Enough to ride out a passing stall on a quiet machine.
  static constexpr Clock::duration kMostSaved = std::chrono::milliseconds(200);

  Clock::duration saved_ = kTrial;
  Clock::time_point alone_until_;
};

}  // namespace regard::cpu
