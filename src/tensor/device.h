#pragma once

#include <functional>
#include <memory>

#include "tensor/tensor.h"

namespace regard {

// Memory that the processor cannot address, such as a GPU's. Kernels and copies are queued, and
// take effect in the order of the calls. On the host's side, a tensor's rows have no gaps.
class Device : public std::enable_shared_from_this<Device> {
 public:
  // Waits for values that are on their way, and puts them at `to`.
  using Arrival = std::function<void(std::byte* to)>;

  static constexpr size_t kAlignment = 256;

  virtual ~Device() = default;

  virtual std::byte* allocate(size_t bytes) = 0;
  virtual void release(std::byte* memory) noexcept = 0;
  // `values` may be freed once this returns.
  virtual void write(Tensor to, const std::byte* values) = 0;
  virtual Arrival read(Tensor from) = 0;
};

}  // namespace regard
