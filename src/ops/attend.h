#pragma once

#include "ops/context.h"

namespace regard {

// Where one decoder step looked.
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

// Takes a step whose inputs are set, `v` aside, and makes its outputs. `v` is null unless the
// comparison is additive. No sentence is longer than `longest`.
Attended attend(Context& cx, AttentionStep step, const Weight* v, int longest);

// Starts a gradient that draws each row's predicted window towards places[r], a share of its
// sentence's length. It is that of `scale` times the cross-entropy of sig(u) against the place.
void guide_window(Context& cx, const AttentionWeights& where, std::span<const double> places,
                  double scale);

// Starts the gradient of `scale` times the cross-entropy of each row's weights against equal shares
// for its `positions` (Chen et al., 2016). Those are [rows, any] i32, and -1 fills a row out.
void guide_weights(Context& cx, const AttentionWeights& where, Tensor positions, double scale);

}  // namespace regard
