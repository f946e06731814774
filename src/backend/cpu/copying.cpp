#include <algorithm>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/copying.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// Beyond this gap, the smaller of two terms is lost in rounding.
constexpr float kNegligible = 17;

void merge_row(float* logits, int columns, const CopyStep& step, int r) {
  float* probs = step.probs.row(r);
  std::fill(logits + step.vocabulary, logits + columns, static_cast<float>(kImpossible));
  std::fill_n(probs, step.probs.cols, 0.0F);
  each_copy(step, r, [&](int s, int key, int column) HWY_ATTR {
    probs[s] = dot(step.x.value.row(r), step.keys.value.row(key), step.x.cols());
    const float gap = std::abs(probs[s] - logits[column]);
    logits[column] =
        std::max(probs[s], logits[column]) + (gap > kNegligible ? 0 : std::log(1 + std::exp(-gap)));
  });
  if (!step.x.grad) return;
  each_copy(step, r, [&](int s, int /*key*/, int column) { probs[s] -= logits[column]; });
  exponentiate(probs, step.probs.cols, 0);
}

// Overwrites each copy probability with the gradient of its score.
void merge_row_backward(float* dlogits, const CopyStep& step, int r) {
  float* dscores = step.probs.row(r);
  each_copy(step, r, [&](int s, int /*key*/, int column) { dscores[s] *= dlogits[column]; });
  each_copy(step, r, [&](int s, int key, int column) HWY_ATTR {
    dlogits[column] -= dscores[s];
    add_scaled(step.x.grad.row(r), dscores[s], step.keys.value.row(key), step.x.cols());
  });
}

class Copying final : public CopyKernels {
 public:
  explicit Copying(const Team& team) : team_(team) {}

  void merge(Tensor logits, const CopyStep& step) override {
    team_.for_each(logits.rows, row_cost(step),
                   [&](int r) HWY_ATTR { merge_row(logits.row(r), logits.cols, step, r); });
  }

  void merge_backward(Tensor dlogits, const CopyStep& step) override {
    team_.for_each(dlogits.rows, row_cost(step),
                   [&](int r) HWY_ATTR { merge_row_backward(dlogits.row(r), step, r); });
    // Several rows add to one sentence's key gradients, so the work is split by sentence.
    const int sentences = step.spans.rows;
    const int64_t cost = row_cost(step) * divide_up(dlogits.rows, sentences);
    team_.parallel_for(sentences, cost, [&](Share share) HWY_ATTR {
      for (int r = 0; r < dlogits.rows; ++r) {
        if (step.sentences.index(r) < share.begin || step.sentences.index(r) >= share.end) continue;
        each_copy(step, r, [&](int s, int key, int /*column*/) HWY_ATTR {
          add_scaled(step.keys.grad.row(key), step.probs.row(r)[s], step.x.value.row(r),
                     step.x.cols());
        });
      }
    });
  }

 private:
  static int64_t row_cost(const CopyStep& step) {
    return int64_t{step.probs.cols} * (step.x.cols() / 4 + 20);
  }

  Team team_;
};

}  // namespace

std::unique_ptr<CopyKernels> new_copying(const Team& team) {
  return std::make_unique<Copying>(team);
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_copying);
std::unique_ptr<CopyKernels> make_copying(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_copying)(team);
}
}  // namespace regard::cpu
#endif
