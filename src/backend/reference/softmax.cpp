#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

double log_sum_exp(const std::vector<double>& values) {
  const double largest = *std::max_element(values.begin(), values.end());
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

std::vector<double> log_probabilities(Tensor logits, int r) {
  std::vector<double> values = download<double>(logits.slice_rows(r, 1));
  const double normalizer = log_sum_exp(values);
  for (double& value : values) value -= normalizer;
  return values;
}

class Softmax final : public SoftmaxKernels {
  void cross_entropy(Tensor losses, Tensor logits, Tensor targets, CrossEntropy how) override {
    for (int r = 0; r < logits.rows; ++r) {
      const std::vector<double> log_p = log_probabilities(logits, r);
      double smoothed = 0;
      const int spread = how.vocabulary > 0 ? how.vocabulary : logits.cols;
      for (int c = 0; c < logits.cols; ++c) {
        const double wanted = (c < spread ? how.smoothing / spread : 0) +
                              (c == targets.index(r) ? 1 - how.smoothing : 0);
        smoothed -= wanted * log_p[c];
        logits.set(r, c, how.gradient_scale * (std::exp(log_p[c]) - wanted));
      }
      losses.set(r, 0, -log_p[targets.index(r)]);
      losses.set(r, 1, smoothed);
    }
  }

  void log_softmax(Tensor logits) override {
    for (int r = 0; r < logits.rows; ++r) {
      upload<double>(logits.slice_rows(r, 1), log_probabilities(logits, r));
    }
  }

  void mix(Tensor y, std::span<const Tensor> members, Mixture mixture) override {
    const auto count = static_cast<double>(members.size());
    each_element(y, [&](int r, int c) {
      std::vector<double> values;
      double sum = 0;
      for (const Tensor& member : members) sum += values.emplace_back(member.get(r, c));
      y.set(r, c, mixture == Mixture::logits ? sum / count : log_sum_exp(values) - std::log(count));
    });
  }

  void bar(Tensor scores, Tensor columns) override {
    for (int r = 0; r < scores.rows; ++r) {
      for (int i = 0; i < columns.rows; ++i) scores.set(r, columns.index(i), kNever);
    }
  }

  void top_k(Tensor best, Tensor columns, Tensor scores) override {
    for (int r = 0; r < scores.rows; ++r) {
      std::vector<int> order;
      for (int c = 0; c < scores.cols; ++c) {
        if (scores.get(r, c) > kNever) order.push_back(c);
      }
      std::stable_sort(order.begin(), order.end(),
                       [&](int a, int b) { return scores.get(r, a) > scores.get(r, b); });
      order.resize(best.cols, -1);
      for (int i = 0; i < best.cols; ++i) {
        columns.index(r, i) = order[i];
        best.set(r, i, order[i] < 0 ? kNever : scores.get(r, order[i]));
      }
    }
  }
};

}  // namespace

std::unique_ptr<SoftmaxKernels> make_softmax() { return std::make_unique<Softmax>(); }

}  // namespace regard::reference
