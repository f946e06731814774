#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace regard {

enum class DType : uint8_t { f32, f64, i32 };

constexpr size_t size_of(DType type) { return type == DType::f64 ? 8 : 4; }

// A view of a row-major matrix. It owns nothing, and is passed by value.
struct Tensor {
  std::byte* data = nullptr;
  int rows = 0;
  int cols = 0;
  int stride = 0;  // elements from one row to the next
  DType type = DType::f32;

  // False for an optional argument that was left out.
  explicit operator bool() const { return data != nullptr; }

  size_t size() const { return static_cast<size_t>(rows) * cols; }

  std::byte* address(int row, int col = 0) const {
    return data + (static_cast<size_t>(row) * stride + col) * size_of(type);
  }

  template <class T = float>
  T* row(int index) const {
    assert(sizeof(T) == size_of(type) && index >= 0 && index < rows);
    return reinterpret_cast<T*>(data) + static_cast<size_t>(index) * stride;
  }

  Tensor slice_rows(int first, int count) const {
    if (data == nullptr) return {};
    assert(first >= 0 && first + count <= rows);
    return {address(first), count, cols, stride, type};
  }

  Tensor slice_cols(int first, int count) const {
    if (data == nullptr) return {};
    assert(first >= 0 && first + count <= cols);
    return {address(0, first), rows, count, stride, type};
  }

  // Single elements, for code that need not be fast.
  double get(int r, int c) const {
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
  int32_t& index(int r, int c = 0) const {
    assert(type == DType::i32 && c >= 0 && c < cols);
    return row<int32_t>(r)[c];
  }
};

// A value and the gradient that is summed for it.
struct Var {
  Tensor value;
  Tensor grad;  // absent when nothing is being recorded

  explicit operator bool() const { return static_cast<bool>(value); }
  int rows() const { return value.rows; }
  int cols() const { return value.cols; }
  Var slice_rows(int first, int count) const {
    return {value.slice_rows(first, count), grad.slice_rows(first, count)};
  }
  Var slice_cols(int first, int count) const {
    return {value.slice_cols(first, count), grad.slice_cols(first, count)};
  }
};

// Code above the kernels moves values in and out of tensors through these two alone, row by row
// with no gaps, so that a device with its own memory has one place to step in.
template <class T>
void upload(Tensor to, std::span<const T> values) {
  assert(values.size() == to.size());
  for (int r = 0; r < to.rows; ++r) {
    for (int c = 0; c < to.cols; ++c) {
      const T value = values[static_cast<size_t>(r) * to.cols + c];
      if constexpr (std::is_integral_v<T>) {
        to.index(r, c) = value;
      } else {
        to.set(r, c, value);
      }
    }
  }
}

template <class T>
std::vector<T> download(Tensor from) {
  std::vector<T> values;
  values.reserve(from.size());
  for (int r = 0; r < from.rows; ++r) {
    for (int c = 0; c < from.cols; ++c) {
      if constexpr (std::is_integral_v<T>) {
        values.push_back(from.index(r, c));
      } else {
        values.push_back(static_cast<T>(from.get(r, c)));
      }
    }
  }
  return values;
}

}  // namespace regard
