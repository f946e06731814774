// int8 quantisation: each row is scaled so that its largest absolute value is 127, and rounded to
// nearest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tensor/tensor.h"

namespace regard {

constexpr float kLargestInt8 = 127;

inline float int8_factor(float largest) { return largest > 1e-30F ? kLargestInt8 / largest : 0; }

inline int8_t to_int8(float value, float factor) {
  return static_cast<int8_t>(std::lrint(value * factor));
}

// Quantises row r of `from`, and returns its scale.
inline float quantize_row(int8_t* to, Tensor from, int r) {
  const auto value = [&](int c) { return static_cast<float>(from.get(r, c)); };
  float largest = 0;
  for (int c = 0; c < from.cols; ++c) largest = std::max(largest, std::abs(value(c)));
  for (int c = 0; c < from.cols; ++c) to[c] = to_int8(value(c), int8_factor(largest));
  return largest / kLargestInt8;
}

}  // namespace regard
