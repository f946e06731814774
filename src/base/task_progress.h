#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "regard/listener.h"

namespace regard {

// Tells a listener how far a job other than training has come.
class TaskProgress {
 public:
  // `unit` is what it counts, and must outlive it.
  TaskProgress(Listener& listener, std::string_view unit) : listener_(&listener), unit_(unit) {}

  // `total` is 0 if it is not known.
  void report(int64_t done, int64_t total) const {
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - began_;
    const double fraction = total > 0 ? static_cast<double>(done) / static_cast<double>(total) : 0;
    listener_->progress({.step = done,
                         .fraction = fraction,
                         .seconds = passed.count(),
                         .seconds_left = passed.count() * (1 - fraction) / fraction,
                         .unit = unit_});
  }

 private:
  Listener* listener_;
  std::string_view unit_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace regard
