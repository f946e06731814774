#pragma once

#include "ops/context.h"

namespace regard {

// One recurrent layer's state: [rows, n] each. Only an LSTM has the memory cell m.
struct CellState {
  Var h, m;

  CellState first_rows(int count) const { return {h.slice_rows(0, count), m.slice_rows(0, count)}; }
};

// Each consumes the Sums that it is given. The formulas are in tensor/kernels/cells.h.
Var identity(Context& cx, Sum u);
Var tanh(Context& cx, Sum u);
Var maxout(Context& cx, Sum u);
Sum normalize(Context& cx, Sum u, const Weight& gain, const Weight& bias);
CellState lstm(Context& cx, Sum gates, Var previous_m);
Var gate(Context& cx, Sum r, Var x);
Var scalar_gate(Context& cx, Sum r, Var x);
Var blend(Context& cx, Sum z, Sum candidate, Var previous);

}  // namespace regard
