#include "base/stored_floats.h"

#include <algorithm>
#include <bit>
#include <cassert>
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

// Without special instructions, the compiler's conversion is ten times slower than a table.
const std::vector<float>& every_half() {
  static const std::vector<float> table = [] {
    std::vector<float> values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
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
  constexpr float kLargest = 65504;
  std::vector<std::byte> bytes(2 * values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0) continue;  // as most features are
    const auto half = static_cast<_Float16>(std::clamp(values[i], -kLargest, kLargest));
    std::memcpy(&bytes[2 * i], &half, sizeof(half));
  }
  return bytes;
}

}  // namespace regard
