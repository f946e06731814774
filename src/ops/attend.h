#pragma once

#include "ops/context.h"

namespace regard {

// Where one decoder step looked.
struct AttentionWeights {
  Tensor weights;  // [rows, width], from the window's first position on
  Tensor extents;  // [rows, 2] i32: the window's first position, and its size
  Var u;           // [rows, 1]: a predicted window is centred on S * sig(u)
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

}  // namespace regard
