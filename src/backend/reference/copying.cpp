#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

class Copying final : public CopyKernels {
  void merge(Tensor logits, const CopyStep& step) override {
    for (int r = 0; r < logits.rows; ++r) {
      for (int c = step.vocabulary; c < logits.cols; ++c) logits.set(r, c, kImpossible);
      std::vector<double> scores(step.probs.cols);
      each_copy(step, r, [&](int s, int key, int column) {
        for (int c = 0; c < step.x.cols(); ++c) {
          scores[s] += step.x.value.get(r, c) * step.keys.value.get(key, c);
        }
        const double high = std::max(scores[s], logits.get(r, column));
        const double low = std::min(scores[s], logits.get(r, column));
        logits.set(r, column, high + std::log1p(std::exp(low - high)));
      });
      each_copy(step, r, [&](int s, int /*key*/, int column) {
        step.probs.set(r, s, std::exp(scores[s] - logits.get(r, column)));
      });
    }
  }

  void merge_backward(Tensor dlogits, const CopyStep& step) override {
    for (int r = 0; r < dlogits.rows; ++r) {
      each_copy(step, r, [&](int s, int /*key*/, int column) {
        step.probs.set(r, s, step.probs.get(r, s) * dlogits.get(r, column));
      });
      each_copy(step, r, [&](int s, int key, int column) {
        const double dscore = step.probs.get(r, s);
        dlogits.add(r, column, -dscore);
        for (int c = 0; c < step.x.cols(); ++c) {
          step.x.grad.add(r, c, dscore * step.keys.value.get(key, c));
          step.keys.grad.add(key, c, dscore * step.x.value.get(r, c));
        }
      });
    }
  }
};

}  // namespace

std::unique_ptr<CopyKernels> make_copying() { return std::make_unique<Copying>(); }

}  // namespace regard::reference
