#include "ops/activations.h"

namespace regard {

Var identity(Context& cx, PreActivation u) {
  const auto timer = cx.operation("copy");
  const Var y = cx.variable(u.value.rows, u.value.cols);
  cx.backend().rows->copy(y.value, u.value, Write::assign);
  cx.on_backward([=](Backend& backend) { backend.rows->copy(u.value, y.grad, Write::assign); });
  return y;
}

Var tanh(Context& cx, PreActivation u) {
  const auto timer = cx.operation("tanh");
  const Var y = cx.variable(u.value.rows, u.value.cols);
  cx.backend().cells->tanh(y.value, u.value);
  cx.on_backward([=](Backend& backend) { backend.cells->tanh_backward(y, u.value); });
  return y;
}

Var maxout(Context& cx, PreActivation u) {
  const auto timer = cx.operation("maxout");
  const Var y = cx.variable(u.value.rows, u.value.cols / 2);
  cx.backend().cells->maxout(y.value, u.value);
  cx.on_backward([=](Backend& backend) { backend.cells->maxout_backward(y, u.value); });
  return y;
}

PreActivation normalize(Context& cx, PreActivation u, const Weight& gain, const Weight& bias) {
  const auto timer = cx.operation("layer norm");
  const Tensor y = cx.tensor(u.value.rows, u.value.cols);
  const Normalization norm{u.value, gain.value, bias.value, cx.tensor(y.rows, 1)};
  cx.backend().cells->normalize(y, norm);
  if (!cx.recording()) return {y};
  const Tensor dgain = cx.tensor(y.rows, y.cols);
  cx.on_backward([=](Backend& backend) { backend.cells->normalize_backward(dgain, y, norm); });
  cx.defer_gradient(gain, dgain);
  cx.defer_gradient(bias, y);
  return {y};
}

CellState lstm(Context& cx, PreActivation gates, Var previous_m) {
  const auto timer = cx.operation("lstm");
  const Var h = cx.variable(previous_m.rows(), previous_m.cols());
  const Var m = cx.variable(previous_m.rows(), previous_m.cols());
  cx.backend().cells->lstm(h.value, m.value, gates.value, previous_m.value);
  cx.on_backward(
      [=](Backend& backend) { backend.cells->lstm_backward(h, m, gates.value, previous_m); });
  return {h, m};
}

Var gate(Context& cx, PreActivation r, Var x) {
  const auto timer = cx.operation("gru");
  const Var y = cx.variable(x.rows(), x.cols());
  cx.backend().cells->gate(y.value, r.value, x.value);
  cx.on_backward([=](Backend& backend) { backend.cells->gate_backward(y, r.value, x); });
  return y;
}

Var scalar_gate(Context& cx, PreActivation r, Var x) {
  const auto timer = cx.operation("gate");
  const Var y = cx.variable(x.rows(), x.cols());
  cx.backend().cells->scalar_gate(y.value, r.value, x.value);
  cx.on_backward([=](Backend& backend) { backend.cells->scalar_gate_backward(y, r.value, x); });
  return y;
}

Var gru_update(Context& cx, PreActivation z, PreActivation candidate, Var previous) {
  const auto timer = cx.operation("gru");
  const Var h = cx.variable(previous.rows(), previous.cols());
  cx.backend().cells->gru_update(h.value, z.value, candidate.value, previous.value);
  cx.on_backward([=](Backend& backend) {
    backend.cells->blend_backward(h, z.value, candidate.value, previous);
  });
  return h;
}

}  // namespace regard
