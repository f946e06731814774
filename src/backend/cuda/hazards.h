#pragma once

#include <map>
#include <memory_resource>
#include <vector>

#include "tensor/tensor.h"

namespace regard::cuda {

// Finds the earliest wave in which each kernel may run, from the memory that it uses: after every
// earlier kernel that writes what it reads, or that reads or writes what it writes.
class Hazards {
 public:
  // A kernel's declare() calls these. A tensor counts from its first element to its last.
  Hazards& read(const auto&... tensors) {
    (note(tensors, false), ...);
    return *this;
  }
  Hazards& write(const auto&... tensors) {
    (note(tensors, true), ...);
    return *this;
  }

  // The wave, from 0, of the kernel whose tensors were named since the last call.
  int place();
  void clear() { stretches_.clear(); }

 private:
  // The first waves in which a stretch of memory may be read, and written.
  struct Ready {
    int to_read = 0, to_write = 0;
  };
  // Each entry covers the memory from its address to the next entry's.
  using Stretches = std::pmr::map<const std::byte*, Ready>;
  struct Use {
    Stretches::iterator first, end;
    bool writes;
  };

  void note(const Tensor& tensor, bool writes);
  Stretches::iterator cut_at(const std::byte* address);

  std::pmr::unsynchronized_pool_resource pool_;
  Stretches stretches_{&pool_};
  std::vector<Use> uses_;
};

}  // namespace regard::cuda
