#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>

// Marks a function that both the processor and a GPU can run.
#ifdef __CUDACC__
#define REGARD_PORTABLE __host__ __device__ __forceinline__
#else
#define REGARD_PORTABLE inline
#endif

namespace regard {

class Device;

// A row of i8 is its bytes, padded to 32-bit words, and then its scale as a float. Such a
// tensor is a weight on the host, and can only be packed or gathered from.
enum class DType : uint8_t { f32, f64, i32, bf16, i8 };

constexpr size_t size_of(DType type) {
  return type == DType::f64 ? 8 : type == DType::bf16 ? 2 : type == DType::i8 ? 1 : 4;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr int int8_stride(int cols) { return round_up(cols, 4) + 4; }

// A view of a row-major matrix. It owns nothing, and is passed by value.
struct Tensor {
  std::byte* data = nullptr;
  int rows = 0;
  int cols = 0;
  int stride = 0;  // elements from one row to the next
  DType type = DType::f32;
  Device* device = nullptr;  // if the memory is a device's, which only its kernels may touch

  // False for an optional argument that was left out.
  constexpr explicit operator bool() const { return data != nullptr; }

  constexpr size_t size() const { return static_cast<size_t>(rows) * cols; }

  std::byte* address(int row, int col = 0) const {
    return data + (static_cast<size_t>(row) * stride + col) * size_of(type);
  }

  template <class T = float>
  REGARD_PORTABLE T* row(int index) const {
    assert(sizeof(T) == size_of(type) && index >= 0 && index < rows);
    return reinterpret_cast<T*>(data) + static_cast<size_t>(index) * stride;
  }

  Tensor slice_rows(int first, int count) const {
    if (data == nullptr) return {};
    assert(first >= 0 && first + count <= rows);
    return {address(first), count, cols, stride, type, device};
  }

  Tensor slice_cols(int first, int count) const {
    if (data == nullptr) return {};
    assert(first >= 0 && first + count <= cols);
    return {address(0, first), rows, count, stride, type, device};
  }

  // Broadcasts one row, or none, to `count` rows.
  Tensor repeated(int count) const { return {data, count, cols, 0, type, device}; }

  float& scale(int r) const {
    assert(type == DType::i8);
    return *reinterpret_cast<float*>(address(r, int8_stride(cols) - 4));
  }

  // Single elements, for code that need not be fast.
  REGARD_PORTABLE double get(int r, int c) const {
    assert(type != DType::i32 && c >= 0 && c < cols);
    return type == DType::f64 ? row<double>(r)[c] : row<float>(r)[c];
  }
  void set(int r, int c, double value) const {
    assert(type != DType::i32 && c >= 0 && c < cols);
    if (type == DType::f64) {
      row<double>(r)[c] = value;
    } else {
      row<float>(r)[c] = static_cast<float>(value);
    }
  }
  void add(int r, int c, double value) const { set(r, c, get(r, c) + value); }
  REGARD_PORTABLE int32_t& index(int r, int c = 0) const {
    assert(type == DType::i32 && c >= 0 && c < cols);
    return row<int32_t>(r)[c];
  }
};

// A value and its accumulated gradient.
struct Var {
  Tensor value;
  Tensor grad;  // absent when nothing is being recorded, and for a constant

  explicit operator bool() const { return static_cast<bool>(value); }
  constexpr int rows() const { return value.rows; }
  constexpr int cols() const { return value.cols; }
  Var slice_rows(int first, int count) const {
    return {value.slice_rows(first, count), grad.slice_rows(first, count)};
  }
  Var slice_cols(int first, int count) const {
    return {value.slice_cols(first, count), grad.slice_cols(first, count)};
  }
};

}  // namespace regard
