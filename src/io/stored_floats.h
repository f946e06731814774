#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/safetensors.h"

namespace regard {

bool is_floating(StoredType type);

// `bytes` hold to.size() values of that type, and need not be aligned.
void read_floats(std::span<float> to, StoredType type, std::span<const std::byte> bytes);

// To fp16, rounded to nearest. Values that are too large saturate at the largest finite one.
std::vector<std::byte> as_halves(std::span<const float> values);

}  // namespace regard
