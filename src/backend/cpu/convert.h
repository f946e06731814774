#pragma once

#include <cstdint>

#include "backend/cpu/matmul/word_panels.h"

namespace regard::cpu {

// Rounds to the nearest bf16, ties to even. (Highway's own conversion truncates, which would bias
// every sum.)
void round_to_bf16(uint16_t* to, const float* from, int count);
// The same values, kept as fp32.
void round_to_bf16(float* to, const float* from, int count);

// As quantize_row() does.
RowScale round_to_int8(int8_t* to, const float* from, int count);

// y = a + b. `y` may be either of them.
void add_rows(float* y, const float* a, const float* b, int count);

}  // namespace regard::cpu
