// The parts of the bf16 matmul that need AVX-512 BF16. All round to nearest, ties to even.
#pragma once

#include <span>

#include "backend/cpu/matmul/word_panels.h"

namespace regard::cpu::bf16 {

constexpr int kWidth = 64;  // of a panel

// Packs each two neighbouring values into a 32-bit word. The last is padded with zero.
void round_row(Word* to, const float* from, int count);

// A word for each of `count` columns from `first` on, with the values of two neighbouring rows.
// Each pair of rows fills `stride` words, a multiple of 16.
void pair_rows(Word* to, int stride, std::span<const float* const> rows, int first, int count);

// Packs these rows, at most kWidth of them, as the columns of a panel.
void transpose_rows(Word* panel, Tensor rows);

void multiply(const PanelProduct& product);

}  // namespace regard::cpu::bf16
