#pragma once

#include "ops/context.h"

namespace regard {

// One decoder step's attention weights.
struct AttentionWeights {
  Tensor weights;  // [rows, width], from the window's first position on
  Tensor extents;  // [rows, 2] i32: the window's first position, and its size
  Var u;           // [rows, 1]: a predicted window is centred on S * sig(u)
  Tensor dlog;     // as in AttentionStep
  Tensor drawn;    // [rows, 1] i32, for hard attention: the position taken, or -1 for none
};

struct Attended {
  Var context;  // [rows, d]
  AttentionWeights where;
};

// Runs `step`, whose inputs other than `v` must be set, and allocates its outputs. `v` is null
// unless the score is additive. No sentence is longer than `longest`.
Attended attend(Context& cx, AttentionStep step, const Weight* v, int longest);

// Runs `step`, whose inputs must be set, and gives it back with its outputs. The mean of its heads'
// weights is among them only if it is `wanted`.
HeadAttention attend_heads(Context& cx, HeadAttention step, bool wanted = false);

// An auxiliary loss that pulls each row's predicted window towards places[r], a fraction of its
// sentence's length. Adds the gradient of `scale` times the cross-entropy of sig(u) against that.
void guide_window(Context& cx, const AttentionWeights& where, std::span<const double> places,
                  double scale);

// Guided alignment (Chen et al., 2016): adds the gradient of `scale` times the cross-entropy of
// each row's weights against a uniform target on its `positions`: [rows, any] i32, padded with -1.
void guide_weights(Context& cx, const AttentionWeights& where, Tensor positions, double scale);

}  // namespace regard
