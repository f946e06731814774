// int8 quantisation: each row has a scale of its own, and is rounded to nearest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "tensor/tensor.h"

namespace regard {

constexpr float kLargestInt8 = 127;

inline float int8_factor(float largest) { return largest > 1e-30F ? kLargestInt8 / largest : 0; }

inline int8_t to_int8(float value, float factor) {
  return static_cast<int8_t>(std::lrint(value * factor));
}

// No byte can stand for an infinity or a NaN, so the scale of a row with one is NaN.
inline float quantize_as_nan(int8_t* to, int count) {
  std::fill_n(to, count, 0);
  return std::numeric_limits<float>::quiet_NaN();
}

// Quantises row r of `from` so that its largest absolute value is 127, and returns its scale.
inline float quantize_row(int8_t* to, Tensor from, int r) {
  const auto value = [&](int c) { return static_cast<float>(from.get(r, c)); };
  float largest = 0;
  for (int c = 0; c < from.cols; ++c) {
    if (!std::isfinite(value(c))) return quantize_as_nan(to, from.cols);
    largest = std::max(largest, std::abs(value(c)));
  }
  for (int c = 0; c < from.cols; ++c) to[c] = to_int8(value(c), int8_factor(largest));
  return largest / kLargestInt8;
}

// AVX2 multiplies bytes far faster if it may add their products in 16 bits. Weights are *narrow* if
// no input can make that overflow. A block of them is eight pairs of neighbours, and two sums each
// take every other pair.
struct Narrow {
  static constexpr int kBlock = 16;
  static constexpr int kMostInPair = 128;  // of absolute values, for inputs up to 255
  static constexpr int kMostInSum = 258;   // for inputs from -127 to 127

  // The factor by which a row's weights exceed those limits. It is at most 1 if they are narrow.
  static float excess(std::span<const int8_t> row) {
    float most = 0;
    for (size_t first = 0; first < row.size(); first += kBlock) {
      float sums[2] = {};
      for (size_t c = first; c < std::min(row.size(), first + kBlock); c += 2) {
        const auto pair =
            static_cast<float>(std::abs(row[c]) + (c + 1 < row.size() ? std::abs(row[c + 1]) : 0));
        most = std::max({most, pair / kMostInPair, (sums[c / 2 % 2] += pair) / kMostInSum});
      }
    }
    return most;
  }
};

// As quantize_row(), but with the finest scale that leaves the row narrow. For normally distributed
// weights, that costs under a bit.
inline float quantize_narrow_row(int8_t* to, Tensor from, int r) {
  float scale = quantize_row(to, from, r);
  const std::span<const int8_t> rounded(to, from.cols);
  while (true) {
    const float excess = Narrow::excess(rounded);
    if (excess <= 1) return scale;
    scale *= excess;
    for (int c = 0; c < from.cols; ++c)
      to[c] = to_int8(static_cast<float>(from.get(r, c)), 1 / scale);
  }
}

}  // namespace regard
