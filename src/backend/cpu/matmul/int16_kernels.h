// The parts of the int16 matmul that need AVX2. Each operand is scaled so that no sum can overflow
// 32 bits, and then rounded to nearest.
#pragma once

#include <span>

#include "backend/cpu/matmul/word_panels.h"

namespace regard::cpu::int16 {

constexpr int kAvx2Width = 16, kAvx512Width = 64;  // of a panel
constexpr int kMostDepth = 256;                    // of a product, in words

// For x W^T and dy W. A weight is bounded term by term, and the left side in its sum.

// Each gives a scale for each row. The first makes up to `width` rows the columns of a panel, and
// the second makes rows the panels' words from `depth` on.
void transpose_weight_rows(Word* panel, int width, Tensor rows, float* scales);
void pair_weight_rows(const WordPanels& panels, int depth, Tensor rows, float* scales);
// Takes in a scale for each term, and returns the row's own. It pads to a whole vector.
float round_row(Word* to, const float* from, const float* scales, int count);

// For dy^T x. Both sides are bounded in length, and so by Cauchy and Schwarz is their product.

// A word for each of `count` columns from `first` on, with the values of two neighbouring rows, and
// a scale for each column. Each pair of rows fills `stride` words, a multiple of 8.
void pair_rows(Word* to, int stride, std::span<const float* const> rows, int first, int count,
               float* scales);

// All give the same bits.
void multiply(const PanelProduct& product);
void multiply_with_vnni(const PanelProduct& product);
void multiply_with_avx512(const PanelProduct& product);

}  // namespace regard::cpu::int16
