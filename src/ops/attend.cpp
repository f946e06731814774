#include "ops/attend.h"

#include <algorithm>

namespace regard {

Attended attend(Context& cx, AttentionStep step, const Weight* v, int longest) {
  const auto timer = cx.operation("attention");
  assert(step.comparison == Comparison::slots || step.keys.cols() == step.query.cols());
  const int rows = step.query.rows();
  const int width = step.window.kind == WindowKind::global
                        ? longest
                        : std::min(longest, 2 * step.window.reach + 1);
  if (v != nullptr) step.v = v->value;
  step.context = cx.variable(rows, step.values.cols());
  step.weights = cx.tensor(rows, width);
  step.probs = step.window.kind == WindowKind::predicted ? cx.tensor(rows, width) : step.weights;
  step.extents = cx.index_tensor(rows, 2);
  cx.backend().attention->attend(step);

  if (cx.recording()) {
    step.dlog = cx.tensor(rows, width);
    cx.backend().rows->zero(step.dlog);
  }
  Tensor dv;
  if (v != nullptr && cx.recording()) {
    dv = cx.tensor(rows, step.v.cols);
    cx.defer_gradient(*v, dv);
  }
  cx.on_backward([=](Backend& backend) { backend.attention->attend_backward(step, dv); });
  return {step.context, {step.weights, step.extents, step.u, step.dlog}};
}

HeadAttention attend_heads(Context& cx, HeadAttention step, bool wanted) {
  const auto timer = cx.operation("heads");
  const int rows = step.queries.rows();
  step.output = cx.variable(rows, step.queries.cols());
  const Var mean = wanted ? cx.variable(rows, step.longest) : Var{};
  step.weights = mean.value;
  step.dlog = mean.grad;
  step.extents = wanted ? cx.index_tensor(rows, 2) : Tensor{};
  cx.backend().heads->attend(step);
  cx.on_backward([=](Backend& backend) { backend.heads->attend_backward(step); });
  return step;
}

void guide_window(Context& cx, const AttentionWeights& where, std::span<const double> places,
                  double scale) {
  const Tensor wanted = cx.tensor(where.u.rows(), 1);
  upload(wanted, places);
  cx.backend().attention->guide(where.u, wanted, scale);
}

void guide_weights(Context& cx, const AttentionWeights& where, Tensor positions, double scale) {
  cx.backend().attention->guided_alignment_grad(where.dlog, where.extents, positions, scale);
}

}  // namespace regard
