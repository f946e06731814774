#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/random.h"
#include "tensor/tensor.h"

namespace regard::testing {

// Owns tensors that start at odd addresses and have gaps between their rows. The gaps hold a NaN,
// which spoils a result if it is read and is missed if it is overwritten.
class Tensors {
 public:
  explicit Tensors(DType real = DType::f32) : real_(real) {}

  // Uniform in [-limit, limit]. The same calls give the same values.
  Tensor random(int rows, int cols, double limit = 1) {
    return randomize(make(rows, cols, cols + 3, real_), limit);
  }
  // As a weight is stored: with no gaps.
  Tensor dense(int rows, int cols) { return randomize(make(rows, cols, cols, real_), 1); }
  Var variable(int rows, int cols, double limit = 1) {
    return {random(rows, cols, limit), random(rows, cols)};
  }

  Tensor of(const std::vector<double>& values, int rows = 1) {
    const Tensor made = random(rows, static_cast<int>(values.size()) / rows);
    upload<double>(made, values);
    return made;
  }
  Tensor filled(int rows, int cols, double value) {
    return of(std::vector<double>(static_cast<size_t>(rows) * cols, value), rows);
  }
  Tensor f64(double value) {
    const Tensor made = make(1, 1, 1, DType::f64);
    made.set(0, 0, value);
    return made;
  }

  Tensor indices(const std::vector<int>& values, int cols = 1) {
    const Tensor made = make(static_cast<int>(values.size()) / cols, cols, cols + 1, DType::i32);
    upload<int>(made, values);
    return made;
  }
  // In [least, bound).
  Tensor random_indices(int rows, int cols, int least, int bound) {
    std::vector<int> values(static_cast<size_t>(rows) * cols);
    for (int& value : values) value = least + static_cast<int>(random_.below(bound - least));
    return indices(values, cols);
  }

  const std::vector<Tensor>& all() const { return tensors_; }

  bool gaps_are_intact() const {
    for (size_t i = 0; i < tensors_.size(); ++i) {
      std::vector<unsigned char> rest = memory_[i];
      const Tensor tensor = tensors_[i];
      for (int r = 0; r < tensor.rows; ++r) {
        const ptrdiff_t offset = kMargin + (tensor.address(r) - tensor.data);
        std::memset(rest.data() + offset, kFiller, tensor.cols * size_of(tensor.type));
      }
      if (rest != std::vector(rest.size(), kFiller)) return false;
    }
    return true;
  }

  bool same_bits_as(const Tensors& other) const { return memory_ == other.memory_; }

 private:
  static constexpr ptrdiff_t kMargin = 136;
  static constexpr unsigned char kFiller = 0xff;

  Tensor make(int rows, int cols, int stride, DType type) {
    auto& bytes = memory_.emplace_back(2 * kMargin + size_of(type) * rows * stride, kFiller);
    return tensors_.emplace_back(
        Tensor{reinterpret_cast<std::byte*>(bytes.data()) + kMargin, rows, cols, stride, type});
  }

  Tensor randomize(Tensor tensor, double limit) {
    for (int r = 0; r < tensor.rows; ++r) {
      for (int c = 0; c < tensor.cols; ++c) tensor.set(r, c, limit * (2 * random_.uniform() - 1));
    }
    return tensor;
  }

  DType real_;
  Random random_{1};
  std::vector<std::vector<unsigned char>> memory_;
  std::vector<Tensor> tensors_;
};

// The error is absolute below 1 and relative above it. Infinities and NaNs must match.
inline bool is_near(double actual, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

inline ::testing::AssertionResult near(Tensor actual, Tensor expected, double tolerance) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) {
    return ::testing::AssertionFailure() << "the shapes differ";
  }
  const bool exact = actual.type == DType::i32;
  for (int r = 0; r < actual.rows; ++r) {
    for (int c = 0; c < actual.cols; ++c) {
      const double got = exact ? actual.index(r, c) : actual.get(r, c);
      const double wanted = exact ? expected.index(r, c) : expected.get(r, c);
      if (is_near(got, wanted, exact ? 0 : tolerance)) continue;
      return ::testing::AssertionFailure()
             << "row " << r << ", column " << c << " is " << got << ", not " << wanted;
    }
  }
  return ::testing::AssertionSuccess();
}

inline ::testing::AssertionResult holds(Tensor actual, const std::vector<double>& expected,
                                        double tolerance = 1e-6) {
  return near(actual, Tensors(DType::f64).of(expected, actual.rows), tolerance);
}

}  // namespace regard::testing
