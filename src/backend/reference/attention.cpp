#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

double score(const AttentionStep& step, int r, const RowWindow& window, int i) {
  if (step.comparison == Comparison::slots) return step.query.value.get(r, window.first_slot + i);
  double sum = 0;
  for (int c = 0; c < step.query.cols(); ++c) {
    const double q = step.query.value.get(r, c);
    const double k = step.keys.value.get(window.first_row + i, c);
    sum += step.comparison == Comparison::dot ? q * k : step.v.get(0, c) * std::tanh(q + k);
  }
  return sum;
}

void score_backward(const AttentionStep& step, int r, const RowWindow& window, int i, double de,
                    Tensor dv) {
  if (step.comparison == Comparison::slots) {
    step.query.grad.add(r, window.first_slot + i, de);
    return;
  }
  const int s = window.first_row + i;
  for (int c = 0; c < step.query.cols(); ++c) {
    const double q = step.query.value.get(r, c);
    const double k = step.keys.value.get(s, c);
    if (step.comparison == Comparison::dot) {
      step.query.grad.add(r, c, de * k);
      step.keys.grad.add(s, c, de * q);
    } else {
      const double hidden = std::tanh(q + k);
      const double dsum = de * step.v.get(0, c) * (1 - hidden * hidden);
      step.query.grad.add(r, c, dsum);
      step.keys.grad.add(s, c, dsum);
      dv.add(r, c, de * hidden);
    }
  }
}

void normalize(std::vector<double>& values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= sum;
}

void attend_row(const AttentionStep& step, int r) {
  const RowWindow window(step, r);
  std::vector<double> probs(window.size);
  for (int i = 0; i < window.size; ++i) probs[i] = score(step, r, window, i);
  const double largest = *std::max_element(probs.begin(), probs.end());
  for (double& share : probs) share = std::exp(share - largest);
  normalize(probs);

  std::vector<double> weights = probs;
  if (step.window.kind == WindowKind::predicted) {
    for (int i = 0; i < window.size; ++i) {
      weights[i] *= std::exp(-std::pow(window.distance(i), 2) / (2 * step.window.variance()));
    }
    if (step.window.renormalize) normalize(weights);
  }

  step.extents.index(r, 0) = window.first;
  step.extents.index(r, 1) = window.size;
  for (int i = 0; i < step.weights.cols; ++i) {
    step.probs.set(r, i, i < window.size ? probs[i] : 0);
    step.weights.set(r, i, i < window.size ? weights[i] : 0);
  }
  for (int c = 0; c < step.values.cols(); ++c) {
    double sum = 0;
    for (int i = 0; i < window.size; ++i) {
      sum += weights[i] * step.values.value.get(window.first_row + i, c);
    }
    step.context.value.set(r, c, sum);
  }
}

void attend_row_backward(const AttentionStep& step, int r, Tensor dv) {
  const RowWindow window(step, r);
  // The gradient of each log-weight, which is a sum of terms from the score and the Gaussian.
  std::vector<double> dlog(window.size);
  for (int i = 0; i < window.size; ++i) {
    const double weight = step.weights.get(r, i);
    dlog[i] = step.dlog.get(r, i);
    for (int c = 0; c < step.values.cols(); ++c) {
      const double dcontext = step.context.grad.get(r, c);
      dlog[i] += weight * dcontext * step.values.value.get(window.first_row + i, c);
      if (step.values.grad) step.values.grad.add(window.first_row + i, c, weight * dcontext);
    }
  }
  const double total = std::accumulate(dlog.begin(), dlog.end(), 0.0);
  const Tensor normalized = step.window.renormalize ? step.weights : step.probs;
  for (int i = 0; i < window.size; ++i) {
    const double de = dlog[i] - normalized.get(r, i) * total;
    score_backward(step, r, window, i, de, dv);
    if (step.window.kind == WindowKind::predicted) {
      const double dgaussian = step.window.renormalize ? de : dlog[i];
      step.u.grad.add(r, 0,
                      dgaussian * window.distance(i) / step.window.variance() * window.slope());
    }
  }
}

class Attention final : public AttentionKernels {
  void attend(const AttentionStep& step) override {
    for (int r = 0; r < step.query.rows(); ++r) attend_row(step, r);
  }

  void attend_backward(const AttentionStep& step, Tensor dv) override {
    each_element(dv, [&](int r, int c) { dv.set(r, c, 0); });
    for (int r = 0; r < step.query.rows(); ++r) attend_row_backward(step, r, dv);
  }

  void guide(Var u, Tensor places, double scale) override {
    for (int r = 0; r < u.rows(); ++r) {
      u.grad.add(r, 0, scale * (1 / (1 + std::exp(-u.value.get(r, 0))) - places.get(r, 0)));
    }
  }

  void guided_alignment_grad(Tensor dlog, Tensor extents, Tensor positions, double scale) override {
    each_element(dlog, [&](int r, int i) {
      dlog.add(r, i, -scale * share_of_positions(extents, positions, r, i));
    });
  }
};

}  // namespace

std::unique_ptr<AttentionKernels> make_attention() { return std::make_unique<Attention>(); }

}  // namespace regard::reference
