#pragma once

#include <functional>
#include <vector>

#include "tensor/backend.h"

namespace regard::cpu {

struct RowRange {
  int first = 0, count = 0;
};

struct QueuedKernel {
  int rows = 0;
  bool is_product = false;
  std::function<void(Backend&, RowRange)> run;  // on those rows alone
};

using KernelQueue = std::vector<QueuedKernel>;

// A back end whose kernels only add themselves to `queue`. It has those that RowGroups takes.
Backend make_queueing_backend(KernelQueue& queue);

}  // namespace regard::cpu
