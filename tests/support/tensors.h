#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/random.h"
#include "tensor/backend.h"
#include "tensor/buffer.h"

namespace regard::testing {

// Owns tensors that start at odd addresses and have gaps between their rows. The gaps hold a NaN,
// which spoils a result if it is read and is missed if it is overwritten.
class Tensors {
 public:
  explicit Tensors(DType real = DType::f32) : real_(real) {}
  explicit Tensors(const Backend& backend) : real_(backend.real), device_(backend.device.get()) {}

  // Uniform in [-limit, limit]. The same calls give the same values.
  Tensor random(int rows, int cols, double limit = 1) {
    return randomize(make(rows, cols, cols + 3, real_), limit);
  }
  // As a weight is stored: with no gaps.
  Tensor dense(int rows, int cols) { return randomize(make(rows, cols, cols, real_), 1); }
  // As the arena lays rows out: each on 16 bytes.
  Tensor aligned(int rows, int cols) {
    return randomize(make(rows, cols, round_up(cols + 1, 4), real_, kMargin + 8), 1);
  }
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
    upload<double>(made, {&value, 1});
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
      std::vector<int> rest = download<int>(surroundings_[i]);
      const Tensor tensor = tensors_[i];
      for (int r = 0; r < tensor.rows; ++r) {
        const ptrdiff_t first = (tensor.address(r) - surroundings_[i].data) / 4;
        std::fill_n(rest.begin() + first, tensor.cols * size_of(tensor.type) / 4, kFiller);
      }
      if (rest != std::vector(rest.size(), kFiller)) return false;
    }
    return true;
  }

  bool same_bits_as(const Tensors& other) const {
    return std::ranges::equal(surroundings_, other.surroundings_, {}, download<int>, download<int>);
  }

 private:
  static constexpr size_t kMargin = 136;
  static constexpr int kFiller = -1;

  Tensor make(int rows, int cols, int stride, DType type, size_t margin = kMargin) {
    const size_t bytes = 2 * margin + size_of(type) * rows * stride;
    const auto words = static_cast<int>(bytes / 4);
    std::byte* memory = memory_.emplace_back(bytes, device_).data();
    upload<int>(surroundings_.emplace_back(Tensor{memory, 1, words, words, DType::i32, device_}),
                std::vector(words, kFiller));
    return tensors_.emplace_back(Tensor{memory + margin, rows, cols, stride, type, device_});
  }

  Tensor randomize(Tensor tensor, double limit) {
    std::vector<double> values(tensor.size());
    for (double& value : values) value = limit * (2 * random_.uniform() - 1);
    upload<double>(tensor, values);
    return tensor;
  }

  DType real_;
  Device* device_ = nullptr;
  Random random_{1};
  std::vector<Buffer> memory_;
  std::vector<Tensor> tensors_, surroundings_;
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
  if (actual.type == DType::i32) {
    if (download<int>(actual) == download<int>(expected)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure()
           << ::testing::PrintToString(download<int>(actual)) << " is not "
           << ::testing::PrintToString(download<int>(expected));
  }
  const std::vector<double> got = download<double>(actual);
  const std::vector<double> wanted = download<double>(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    if (is_near(got[i], wanted[i], tolerance)) continue;
    return ::testing::AssertionFailure()
           << "row " << i / actual.cols << ", column " << i % actual.cols << " is " << got[i]
           << ", not " << wanted[i];
  }
  return ::testing::AssertionSuccess();
}

inline ::testing::AssertionResult holds(Tensor actual, const std::vector<double>& expected,
                                        double tolerance = 1e-6) {
  return near(actual, Tensors(DType::f64).of(expected, actual.rows), tolerance);
}

}  // namespace regard::testing
