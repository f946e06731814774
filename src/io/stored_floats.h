#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/safetensors.h"

namespace regard {

bool is_floating(StoredType type);

// `bytes` hold as many of that type as `to` has room for, and need not be aligned.
void read_floats(std::span<float> to, StoredType type, std::span<const std::byte> bytes);

// As IEEE half precision, rounded to nearest. Whatever is too large becomes the largest there is.
std::vector<std::byte> as_halves(std::span<const float> values);

}  // namespace regard
