#include "ops/activations.h"

namespace regard {
namespace {

// `u` and `x` are as in Normalization.
Var normalize_into(Context& cx, Var y, Tensor u, Var x, const Weight& gain, const Weight& bias) {
  const auto timer = cx.operation("layer norm");
  const Normalization norm{u, gain.value, bias.value, cx.tensor(u.rows, 1), x};
  cx.backend().cells->normalize(y.value, norm);
  if (!cx.recording()) return y;
  const Tensor dgain = cx.tensor(u.rows, u.cols);
  cx.on_backward([=](Backend& backend) { backend.cells->normalize_backward(dgain, y.grad, norm); });
  cx.defer_gradient(gain, dgain);
  cx.defer_gradient(bias, y.grad);
  return y;
}

}  // namespace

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

// The way back needs y alone, so u's memory holds y's gradient. Without a tape it holds y.
Var relu(Context& cx, PreActivation u) {
  const auto timer = cx.operation("relu");
  const Var y = cx.recording() ? Var{cx.tensor(u.value.rows, u.value.cols), u.value} : Var{u.value};
  cx.backend().cells->relu(y.value, u.value);
  if (y.grad) cx.backend().rows->zero(y.grad);
  cx.on_backward([=](Backend& backend) { backend.cells->relu_backward(y, u.value); });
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
  const Tensor y = cx.tensor(u.value.rows, u.value.cols);
  return {normalize_into(cx, {y, y}, u.value, {}, gain, bias).value};
}

Var normalized(Context& cx, PreActivation u, const Weight& gain, const Weight& bias) {
  return normalize_into(cx, cx.variable(u.value.rows, u.value.cols), u.value, {}, gain, bias);
}

Var normalized(Context& cx, Var x, const Weight& gain, const Weight& bias) {
  const Var y = cx.variable(x.rows(), x.cols());
  return normalize_into(cx, y, cx.tensor(x.rows(), x.cols()), x, gain, bias);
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

CellState ssru(Context& cx, PreActivation gates, Var previous_m) {
  const auto timer = cx.operation("ssru");
  const CellState next{cx.variable(previous_m.rows(), previous_m.cols()),
                       cx.variable(previous_m.rows(), previous_m.cols())};
  cx.backend().cells->ssru(next.h.value, next.m.value, gates.value, previous_m.value);
  cx.on_backward([=](Backend& backend) {
    backend.cells->ssru_backward(next.h, next.m, gates.value, previous_m);
  });
  return next;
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
