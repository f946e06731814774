// Weights as a quantised model file stores them: NAME as I8, and NAME.scale as F32 with an entry
// for each row.
#pragma once

#include <span>
#include <vector>

#include "ops/weight.h"

namespace regard {

// Vectors and small matrices stay fp32: they would save little, and some need their precision.
bool is_worth_quantizing(const Weight& weight);

struct Int8Weight {
  std::vector<int8_t> values;
  std::vector<float> scales;
};

// A large one that is multiplied comes out narrow.
Int8Weight quantize(const Weight& weight);
// `to` is i8 or real.
void restore(Tensor to, std::span<const int8_t> values, std::span<const float> scales);

}  // namespace regard
