#pragma once

#include <cstddef>
#include <memory>

#include "tensor/device.h"

namespace regard {

constexpr size_t kCacheLine = 64;

// Uninitialised memory that starts on a cache line: the host's, or that of a device.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes, Device* device = nullptr);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

  // Room for `count` values on the host. The contents are lost if the buffer has to grow.
  template <class T>
  T* reserve(size_t count) {
    if (count * sizeof(T) > size_) {
      data_.reset();
      size_ = 0;
      *this = Buffer(count * sizeof(T));
    }
    return as<T>();
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const;
    size_t mapped_bytes;  // 0 for memory from the heap
    std::shared_ptr<Device> device;
  };
  std::unique_ptr<std::byte, Free> data_;
  size_t size_ = 0;
};

}  // namespace regard
