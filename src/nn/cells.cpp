#include "nn/cells.h"

namespace regard {
namespace {

// Zaremba et al. (2015), section 3.1, which Luong et al. follow. Gates are in the order i, f, o, g.
class Lstm final : public Cell {
 public:
  Lstm(const Scope& scope, int inputs, const CellShape& shape)
      : Cell(scope, inputs, shape),
        U(scope / "recurrent", shape.size, shape.gates(), Bias::no, Role::recurrent),
        norm(scope / "norm", shape.gates(), shape.layer_norm) {}

  CellState step(Context& cx, PreActivation gates, CellState previous,
                 Tensor seeds) const override {
    return lstm(cx, norm(cx, U.add_to(cx, gates, drop_state(cx, previous.h, seeds))), previous.m);
  }

 private:
  Linear U;
  Norm norm;
};

// Bahdanau et al. (2015), appendix A.1.1. Gates are in the order z, r, candidate, and z weights
// the new value.
class Gru final : public Cell {
 public:
  Gru(const Scope& scope, int inputs, const CellShape& shape)
      : Cell(scope, inputs, shape),
        reset_(shape.reset),
        U_zr(scope / "recurrent_gates", shape.size, 2 * shape.size, Bias::no, Role::recurrent),
        U(scope / "recurrent_candidate", shape.size, shape.size,
          reset_ == GruReset::after ? shape.bias : Bias::no, Role::recurrent),
        norm_zr(scope / "norm_gates", 2 * shape.size, shape.layer_norm),
        norm(scope / "norm_candidate", shape.size, shape.layer_norm) {}

  CellState step(Context& cx, PreActivation gates, CellState previous,
                 Tensor seeds) const override {
    const int n = size();
    const Var h = drop_state(cx, previous.h, seeds);
    const PreActivation zr = norm_zr(cx, U_zr.add_to(cx, gates.slice_cols(0, 2 * n), h));
    const PreActivation z = zr.slice_cols(0, n);
    const PreActivation r = zr.slice_cols(n, n);
    const PreActivation candidate = gates.slice_cols(2 * n, n);
    if (reset_ == GruReset::before) {
      U.add_to(cx, candidate, gate(cx, r, h));  // U (r * h), as in the paper
    } else {
      add(cx, candidate, gate(cx, r, U(cx, h)));  // r * (U h + b'), as in cuDNN
    }
    return {gru_update(cx, z, norm(cx, candidate), previous.h)};
  }

 private:
  GruReset reset_;
  Linear U_zr, U;
  Norm norm_zr, norm;
};

// Kim et al. (2019), section 3.1: the simpler simple recurrent unit. No gate reads the state, so
// the time loop has no product. Gates are in the order f, candidate.
class Ssru final : public Cell {
 public:
  Ssru(const Scope& scope, int inputs, const CellShape& shape)
      : Cell(scope, inputs, shape), norm(scope / "norm", shape.gates(), shape.layer_norm) {}

  CellState step(Context& cx, PreActivation gates, CellState previous,
                 Tensor /*seeds*/) const override {
    return ssru(cx, norm(cx, gates), previous.m);
  }

 private:
  Norm norm;
};

}  // namespace

std::unique_ptr<Cell> make_cell(const Scope& scope, int inputs, const CellShape& shape) {
  if (shape.kind == CellKind::lstm) return std::make_unique<Lstm>(scope, inputs, shape);
  if (shape.kind == CellKind::ssru) return std::make_unique<Ssru>(scope, inputs, shape);
  assert(shape.kind == CellKind::gru);
  return std::make_unique<Gru>(scope, inputs, shape);
}

}  // namespace regard
