#pragma once

#include <memory>

#include "nn/layers.h"
#include "ops/activations.h"

namespace regard {

// What mixes the positions of one side. Self-attention has no Cell: see models/transformer.cpp.
enum class CellKind { lstm, gru, ssru, self_attention, unset };

// Whether a GRU's reset gate acts before or after the recurrent product. No change of weights
// turns one into the other.
enum class GruReset { before, after };

struct CellShape {
  CellKind kind = CellKind::lstm;
  GruReset reset = GruReset::before;
  Bias bias = Bias::yes;
  int size = 0;
  bool layer_norm = false;
  double state_dropout = 0;

  int gates() const { return (kind == CellKind::lstm ? 4 : kind == CellKind::gru ? 3 : 2) * size; }
};

// A recurrent layer in two halves. The gates' input projection does not depend on the state, so
// it is computed for a whole sequence at once, and only step() is in the time loop.
class Cell {
 public:
  Cell(const Scope& scope, int inputs, const CellShape& shape)
      : drop_state(scope / "state", shape.state_dropout),
        shape_(shape),
        input_(scope / "input", inputs, shape.gates(), shape.bias) {}
  virtual ~Cell() = default;

  // As in Linear: if the input is embeddings, `tokens` may give their ids for a table lookup.
  void reads(const Scope& scope, const Embedding& embedding) const {
    input_.reads(scope, embedding.table());
  }
  PreActivation project(Context& cx, Var x, Tensor tokens = {}) const {
    return input_.sum(cx, x, tokens);
  }
  // A row's dropout key is the same at every step, so its state keeps one mask (Gal and Ghahramani,
  // 2016).
  virtual CellState step(Context& cx, PreActivation gates, CellState previous,
                         Tensor seeds) const = 0;

  // The state whose output is h. A memory cell is m, or zero if that is absent.
  CellState state_of(Context& cx, Var h, Var m = {}) const {
    if (shape_.kind == CellKind::gru) return {h};
    return {h, m ? m : zeros(cx, h.rows(), shape_.size)};
  }
  int size() const { return shape_.size; }

 protected:
  Dropout drop_state;

 private:
  CellShape shape_;
  Linear input_;
};

std::unique_ptr<Cell> make_cell(const Scope& scope, int inputs, const CellShape& shape);

}  // namespace regard
