#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <vector>

#include "backend/cuda/driver/calls.h"
#include "tensor/device.h"

namespace regard::cuda {

// Copies between the host and the GPU. They go through pinned memory, so that neither side waits.
class Staging {
 public:
  explicit Staging(cudaStream_t stream) : stream_(stream) {}

  void write(Tensor to, const std::byte* values) {
    const std::shared_ptr<Slot> slot = free_slot(bytes_of(to));
    std::memcpy(slot->memory.get(), values, bytes_of(to));
    copy(to, slot->shaped_as(to), *slot);
  }

  Device::Arrival read(Tensor from) {
    std::shared_ptr<Slot> slot = free_slot(bytes_of(from));
    copy(slot->shaped_as(from), from, *slot);
    return [slot = std::move(slot), bytes = bytes_of(from)](std::byte* to) {
      check(cudaEventSynchronize(slot->copied.get()));
      std::memcpy(to, slot->memory.get(), bytes);
    };
  }

 private:
  static void* pinned(size_t bytes) {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocHost(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();  // host memory ran out
    check(status);
    return memory;
  }

  struct Slot {
    explicit Slot(size_t size)
        : bytes(size),
          memory(pinned(size)),
          copied(create<decltype(copied)>(cudaEventCreateWithFlags, cudaEventDisableTiming)) {}

    Tensor shaped_as(Tensor other) const {
      return {static_cast<std::byte*>(memory.get()), other.rows, other.cols, other.cols,
              other.type};
    }

    size_t bytes;
    Owned<void*, cudaFreeHost> memory;
    Owned<cudaEvent_t, cudaEventDestroy> copied;
  };

  static size_t bytes_of(Tensor tensor) { return tensor.size() * size_of(tensor.type); }

  // Pinned memory is scarce: a large copy waits for a free slot, while a small one adds a slot.
  std::shared_ptr<Slot> free_slot(size_t bytes) {
    constexpr size_t kSmallest = size_t{1} << 20;
    constexpr size_t kLarge = size_t{8} << 20;
    const size_t size =
        bytes > kLarge ? round_up(bytes, kLarge) : std::bit_ceil(std::max(bytes, kSmallest));
    for (const std::shared_ptr<Slot>& slot : slots_) {
      if (slot.use_count() > 1 || slot->bytes != size) continue;
      if (size > kLarge) check(cudaEventSynchronize(slot->copied.get()));
      if (cudaEventQuery(slot->copied.get()) != cudaErrorNotReady) return slot;
    }
    return slots_.emplace_back(std::make_shared<Slot>(size));
  }

  void copy(Tensor to, Tensor from, const Slot& slot) {
    const size_t element = size_of(to.type);
    if (to.rows == 1 || to.stride == from.stride) {
      check(cudaMemcpyAsync(to.data, from.data, bytes_of(to), cudaMemcpyDefault, stream_));
    } else {
      check(cudaMemcpy2DAsync(to.data, to.stride * element, from.data, from.stride * element,
                              to.cols * element, to.rows, cudaMemcpyDefault, stream_));
    }
    check(cudaEventRecord(slot.copied.get(), stream_));
  }

  cudaStream_t stream_;
  std::vector<std::shared_ptr<Slot>> slots_;
};

}  // namespace regard::cuda
