#pragma once

#include "nn/sequences.h"
#include "ops/attend.h"

namespace regard {

// What hard attention takes from its weights outside training.
enum class HardAttentionMode { expectation, argmax, sample };

// Xu et al. (2015), section 4.1: the annotation at one position, in the place of their weighted
// sum. In training the position is drawn, but for a share of the sequences, which keep the sum at
// every step. The positions are left in `attended`, and no gradient passes through them.
Var sample_hard_attention(Context& cx, Attended& attended, const Memory& source, Tensor sentences,
                          const StepSeeds& seeds, HardAttentionMode look, double soft_share);

}  // namespace regard
