#pragma once

#include "ops/context.h"

namespace regard {

// One recurrent layer's state: [rows, n] each. A GRU has no memory cell m.
struct CellState {
  Var h, m;

  CellState first_rows(int count) const { return {h.slice_rows(0, count), m.slice_rows(0, count)}; }
};

// Each consumes its PreActivation arguments. The formulas are in tensor/kernels/cells.h.
Var identity(Context& cx, PreActivation u);
Var tanh(Context& cx, PreActivation u);
Var relu(Context& cx, PreActivation u);
Var maxout(Context& cx, PreActivation u);
PreActivation normalize(Context& cx, PreActivation u, const Weight& gain, const Weight& bias);
CellState lstm(Context& cx, PreActivation gates, Var previous_m);
CellState ssru(Context& cx, PreActivation gates, Var previous_m);
Var gate(Context& cx, PreActivation r, Var x);
Var scalar_gate(Context& cx, PreActivation r, Var x);
Var gru_update(Context& cx, PreActivation z, PreActivation candidate, Var previous);

// Layer normalisation whose result is for any use. The second leaves x as it is.
Var normalized(Context& cx, PreActivation u, const Weight& gain, const Weight& bias);
Var normalized(Context& cx, Var x, const Weight& gain, const Weight& bias);

}  // namespace regard
