#pragma once

#include "tensor/tensor.h"

namespace regard {

// Ba et al. (2016): each row of u gets mean 0 and variance 1, and then a gain and a bias.
struct Normalization {
  static constexpr double kEpsilon = 1e-5;

  Tensor u;           // [rows, n]; left normalised, and then overwritten with its gradient
  Tensor gain, bias;  // [1, n]
  Tensor scales;      // out, [rows, 1]: 1 / sqrt(variance + epsilon)
  Var x;  // if present, the input in u's place: it is left as it is, and its gradient is added to

  constexpr Tensor input() const { return x.value ? x.value : u; }
};

// The non-linear part of each layer.
//
// Tensor arguments after the outputs are pre-activations. The forward kernel may overwrite them
// with their activations, and the backward kernel overwrites them with their gradients.
// The gradients of Var inputs are accumulated. Only scalar_gate's x may have none.
class CellKernels {
 public:
  virtual ~CellKernels() = default;

  // y = tanh(u)
  virtual void tanh(Tensor y, Tensor u) = 0;
  virtual void tanh_backward(Var y, Tensor u) = 0;

  // y = max(0, u). On the way back, u may be y's gradient itself.
  virtual void relu(Tensor y, Tensor u) = 0;
  virtual void relu_backward(Var y, Tensor u) = 0;

  // y[k] = max(u[2k], u[2k + 1]). On a tie the gradient goes to the first.
  virtual void maxout(Tensor y, Tensor u) = 0;
  virtual void maxout_backward(Var y, Tensor u) = 0;

  virtual void normalize(Tensor y, const Normalization& norm) = 0;
  // Also writes each row's share of the gain's gradient to dgain [rows, n].
  virtual void normalize_backward(Tensor dgain, Tensor dy, const Normalization& norm) = 0;

  // With gates = [i, f, o, g]:  m = sig(f) * previous_m + sig(i) * tanh(g);  h = sig(o) * tanh(m)
  virtual void lstm(Tensor h, Tensor m, Tensor gates, Tensor previous_m) = 0;
  virtual void lstm_backward(Var h, Var m, Tensor gates, Var previous_m) = 0;

  // With gates = [f, g]:  m = sig(f) * previous_m + (1 - sig(f)) * g;  h = max(0, m)
  virtual void ssru(Tensor h, Tensor m, Tensor gates, Tensor previous_m) = 0;
  virtual void ssru_backward(Var h, Var m, Tensor gates, Var previous_m) = 0;

  // y = sig(r) * x
  virtual void gate(Tensor y, Tensor r, Tensor x) = 0;
  virtual void gate_backward(Var y, Tensor r, Var x) = 0;

  // The same, where r has one column for all of x's. It is left as it is until the backward pass.
  virtual void scalar_gate(Tensor y, Tensor r, Tensor x) = 0;
  virtual void scalar_gate_backward(Var y, Tensor r, Var x) = 0;

  // h = (1 - sig(z)) * previous + sig(z) * tanh(candidate)
  virtual void gru_update(Tensor h, Tensor z, Tensor candidate, Tensor previous) = 0;
  virtual void blend_backward(Var h, Tensor z, Tensor candidate, Var previous) = 0;
};

}  // namespace regard
