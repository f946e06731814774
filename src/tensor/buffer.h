#pragma once

#include <cstddef>
#include <memory>

namespace regard {

constexpr size_t kCacheLine = 64;

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

// Uninitialised memory that starts on a cache line.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

  // Room for `count` values. The contents are lost if the buffer has to grow.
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
  };
  std::unique_ptr<std::byte, Free> data_;
  size_t size_ = 0;
};

}  // namespace regard
