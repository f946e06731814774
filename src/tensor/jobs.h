#pragma once

#include "tensor/backend.h"

namespace regard {

// Calls job(i) for each i in [0, count), on this thread if `workers` is null.
inline void run_jobs(const Workers* workers, size_t count, const std::function<void(int)>& job) {
  if (workers != nullptr) return workers->run(static_cast<int>(count), [&](int i, int) { job(i); });
  for (size_t i = 0; i < count; ++i) job(static_cast<int>(i));
}

}  // namespace regard
