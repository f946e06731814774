#pragma once

#include <span>

#include "ops/context.h"

namespace regard {

Var zeros(Context& cx, int rows, int cols);

// Row index[r] of x, or of an embedding table, for each r. A negative index gives zeros.
Var gather(Context& cx, Var x, Tensor index);
// The same, where row r is a hypothesis that takes the state of its parent.
Var inherit(Context& cx, Var state, Tensor parents);
Var embed(Context& cx, const Weight& table, Tensor tokens);

// Row index[r] of x for each r, added in place to `sum` unless that is absent.
PreActivation gathered_sum(Context& cx, PreActivation sum, Var x, Tensor index);
// Row g is the sum of x's rows r whose group[r] is g.
Var sum_groups(Context& cx, Var x, Tensor group, int groups);

// a + b.
Var sum(Context& cx, Var a, Var b);
// These two add to x in place, so no backward step may need the value that x had.
Var add_scaled(Context& cx, Var x, double factor, Var more);
Var add_residual(Context& cx, Var x, PreActivation more);
// A copy of x, for an operation that consumes its input.
PreActivation as_sum(Context& cx, Var x);
// Concatenates the parts' rows.
Var stack(Context& cx, std::span<const Var> parts);
// [a; b] for each row.
Var join(Context& cx, Var a, Var b);

// Inverted dropout. The mask is seeded by `site`, which identifies this dropout in the model, and
// by `row_seeds` [rows, 1], which identify each row's example and position.
Var dropout(Context& cx, Var x, double rate, uint64_t site, Tensor row_seeds);
// The same in place.
PreActivation dropout(Context& cx, PreActivation u, double rate, uint64_t site, Tensor row_seeds);

}  // namespace regard
