#include "io/safetensors.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

namespace regard {
namespace {

template <class Stored, class Convert>
void convert_each(std::span<float> to, std::span<const std::byte> bytes, const Convert& convert) {
  assert(bytes.size() == to.size() * sizeof(Stored));
  for (size_t i = 0; i < to.size(); ++i) {
    Stored value;
    std::memcpy(&value, &bytes[i * sizeof(Stored)], sizeof(Stored));
    to[i] = convert(value);
  }
}

// fp16 is converted by hand, because _Float16 is missing from several of our compilers.
constexpr int kHalfFraction = 10;        // bits
constexpr int kLeastHalfExponent = -14;  // of a normal number
constexpr uint16_t kHalfSign = 0x8000;
constexpr uint16_t kHalfInfinity = 0x7C00;

float from_half(uint16_t bits) {
  const int field = (bits & kHalfInfinity) >> kHalfFraction;
  const int fraction = bits & ((1 << kHalfFraction) - 1);
  float size = std::ldexp(static_cast<float>(fraction + (field > 0 ? 1 << kHalfFraction : 0)),
                          std::max(field - 1, 0) + kLeastHalfExponent - kHalfFraction);
  if ((bits & kHalfInfinity) == kHalfInfinity) size = fraction == 0 ? INFINITY : NAN;
  return (bits & kHalfSign) != 0 ? -size : size;
}

uint16_t to_half(float value) {
  constexpr float kLargest = 65504;
  if (std::isnan(value)) return kHalfInfinity | 1 << (kHalfFraction - 1);
  const float size = std::min(std::abs(value), kLargest);
  const int exponent = std::max(std::ilogb(size), kLeastHalfExponent);
  // The leading 1 of a normal number, and any carry from rounding, add to the exponent's field.
  const auto units = static_cast<int>(std::lrint(std::ldexp(size, kHalfFraction - exponent)));
  return (value < 0 ? kHalfSign : 0) | (((exponent - kLeastHalfExponent) << kHalfFraction) + units);
}

const std::vector<float>& every_half() {
  static const std::vector<float> table = [] {
    std::vector<float> values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = from_half(static_cast<uint16_t>(bits));
    }
    return values;
  }();
  return table;
}

}  // namespace

bool is_floating(StoredType type) {
  return type == StoredType::f16 || type == StoredType::bf16 || type == StoredType::f32 ||
         type == StoredType::f64;
}

void read_floats(std::span<float> to, StoredType type, std::span<const std::byte> bytes) {
  assert(is_floating(type));
  if (type == StoredType::f16) {
    convert_each<uint16_t>(to, bytes,
                           [table = every_half().data()](uint16_t x) { return table[x]; });
  } else if (type == StoredType::bf16) {
    convert_each<uint16_t>(to, bytes, [](uint32_t x) { return std::bit_cast<float>(x << 16); });
  } else if (type == StoredType::f32) {
    convert_each<float>(to, bytes, [](float x) { return x; });
  } else {
    convert_each<double>(to, bytes, [](double x) { return static_cast<float>(x); });
  }
}

std::vector<std::byte> as_halves(std::span<const float> values) {
  std::vector<std::byte> bytes(2 * values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0) continue;  // as most features are
    const uint16_t half = to_half(values[i]);
    std::memcpy(&bytes[2 * i], &half, sizeof(half));
  }
  return bytes;
}

}  // namespace regard
