#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

// One head's attention from one query.
struct HeadRow {
  HeadRow(const HeadAttention& step, const HeadGroup& group, int i, int head)
      : row(group.query_row(i)),
        first(head * step.head_size()),
        end(first + step.head_size()),
        scale(1 / std::sqrt(step.head_size())),
        p(group.keys_seen_by(i)) {
    for (int j = 0; j < std::ssize(p); ++j) {
      for (int c = first; c < end; ++c)
        p[j] += scale * step.queries.value.get(row, c) * step.keys.value.get(group.key_row(j), c);
    }
    const double largest = std::ranges::max(p);
    for (double& share : p) share = std::exp(share - largest);
    const double sum = std::accumulate(p.begin(), p.end(), 0.0);
    for (double& share : p) share /= sum;
  }

  int row;
  int first, end;  // its columns
  double scale;
  std::vector<double> p;
};

void attend_from(const HeadAttention& step, const HeadGroup& group, int i) {
  std::vector<double> mean(step.longest);
  for (int head = 0; head < step.heads; ++head) {
    const auto [row, first, end, scale, p] = HeadRow(step, group, i, head);
    for (int c = first; c < end; ++c) {
      double sum = 0;
      for (int j = 0; j < std::ssize(p); ++j)
        sum += p[j] * step.values.value.get(group.key_row(j), c);
      step.output.value.set(row, c, sum);
    }
    for (size_t j = 0; j < p.size(); ++j) mean[j] += p[j] / step.heads;
  }
  if (!step.weights) return;
  for (int j = 0; j < step.longest; ++j) step.weights.set(group.query_row(i), j, mean[j]);
  step.extents.index(group.query_row(i), 0) = 0;
  step.extents.index(group.query_row(i), 1) = group.keys_seen_by(i);
}

void attend_from_backward(const HeadAttention& step, const HeadGroup& group, int i, int head) {
  const auto [row, first, end, scale, p] = HeadRow(step, group, i, head);
  std::vector<double> dlog(p.size());  // the gradient of each log p
  for (int j = 0; j < std::ssize(p); ++j) {
    for (int c = first; c < end; ++c) {
      const double doutput = step.output.grad.get(row, c);
      dlog[j] += p[j] * doutput * step.values.value.get(group.key_row(j), c);
      step.values.grad.add(group.key_row(j), c, p[j] * doutput);
    }
    if (step.dlog && step.weights.get(row, j) > kLeastGuidedWeight)
      dlog[j] += step.dlog.get(row, j) * p[j] / (step.heads * step.weights.get(row, j));
  }
  const double total = std::accumulate(dlog.begin(), dlog.end(), 0.0);
  for (int j = 0; j < std::ssize(p); ++j) {
    const double dscore = scale * (dlog[j] - p[j] * total);
    for (int c = first; c < end; ++c) {
      step.queries.grad.add(row, c, dscore * step.keys.value.get(group.key_row(j), c));
      step.keys.grad.add(group.key_row(j), c, dscore * step.queries.value.get(row, c));
    }
  }
}

class Heads final : public HeadKernels {
  void attend(const HeadAttention& step) override {
    for (int g = 0; g < step.groups(); ++g) {
      const HeadGroup group(step, g);
      for (int i = 0; i < group.queries; ++i) attend_from(step, group, i);
    }
  }

  void attend_backward(const HeadAttention& step) override {
    for (int g = 0; g < step.groups(); ++g) {
      const HeadGroup group(step, g);
      for (int i = 0; i < group.queries; ++i) {
        for (int head = 0; head < step.heads; ++head) attend_from_backward(step, group, i, head);
      }
    }
  }
};

}  // namespace

std::unique_ptr<HeadKernels> make_heads() { return std::make_unique<Heads>(); }

}  // namespace regard::reference
