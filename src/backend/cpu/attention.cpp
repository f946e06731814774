#include <algorithm>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

void compare(float* scores, const AttentionStep& step, int r, const RowWindow& window) {
  const float* q = step.query.value.row(r);
  const int size = step.query.cols();
  if (step.comparison == Comparison::slots) {
    std::copy_n(q + window.first_slot, window.size, scores);
    return;
  }
  for (int s = 0; s < window.size; ++s) {
    const float* k = step.keys.value.row(window.first_row + s);
    if (step.comparison == Comparison::dot) {
      scores[s] = dot(q, k, size);
      continue;
    }
    const float* v = step.v.row(0);
    scores[s] = sum_over(size, [=](auto d, int i) HWY_ATTR {
      const auto hidden = tanh_of(d, hn::Add(hn::LoadU(d, q + i), hn::LoadU(d, k + i)));
      return hn::Mul(hn::LoadU(d, v + i), hidden);
    });
  }
}

void compare_backward(const float* dscores, const AttentionStep& step, int r,
                      const RowWindow& window, float* dv) {
  const float* q = step.query.value.row(r);
  float* dq = step.query.grad.row(r);
  const int size = step.query.cols();
  if (step.comparison == Comparison::slots) {
    add_scaled(dq + window.first_slot, 1, dscores, window.size);
    return;
  }
  for (int s = 0; s < window.size; ++s) {
    const float* k = step.keys.value.row(window.first_row + s);
    float* dk = step.keys.grad.row(window.first_row + s);
    const float dscore = dscores[s];
    if (step.comparison == Comparison::dot) {
      add_scaled(dq, dscore, k, size);
      add_scaled(dk, dscore, q, size);
      continue;
    }
    // The hidden layer is recomputed: storing it would take [target, source, size] for each pair.
    const float* v = step.v.row(0);
    each_vector(size, [=](auto d, int i) HWY_ATTR {
      const auto hidden = tanh_of(d, hn::Add(hn::LoadU(d, q + i), hn::LoadU(d, k + i)));
      const auto dsum = through_tanh(hn::Mul(hn::Set(d, dscore), hn::LoadU(d, v + i)), hidden);
      add_to(dsum, d, dq + i);
      add_to(dsum, d, dk + i);
      add_to(hn::Mul(hn::Set(d, dscore), hidden), d, dv + i);
    });
  }
}

void divide(float* x, int count, float divisor) {
  for (int i = 0; i < count; ++i) x[i] /= divisor;
}

// Luong et al. (2015), eq. 10.
void apply_gaussian(float* weights, const float* probs, const Window& shape,
                    const RowWindow& window) {
  for (int s = 0; s < window.size; ++s) {
    weights[s] =
        static_cast<float>(-window.distance(s) * window.distance(s) / 2 / shape.variance());
  }
  exponentiate(weights, window.size, 0);
  float sum = 0;
  for (int s = 0; s < window.size; ++s) sum += weights[s] *= probs[s];
  if (shape.renormalize) divide(weights, window.size, sum);
}

void attend_row(const AttentionStep& step, int r) {
  const RowWindow window(step, r);
  float* probs = step.probs.row(r);
  float* weights = step.weights.row(r);
  compare(probs, step, r, window);
  divide(probs, window.size, exponentiate(probs, window.size, largest(probs, window.size)));
  std::fill(probs + window.size, probs + step.probs.cols, 0.0F);
  if (weights != probs) std::copy_n(probs, step.probs.cols, weights);
  if (step.window.kind == WindowKind::predicted) {
    apply_gaussian(weights, probs, step.window, window);
  }
  step.extents.index(r, 0) = window.first;
  step.extents.index(r, 1) = window.size;

  float* context = step.context.value.row(r);
  std::fill_n(context, step.values.cols(), 0.0F);
  for (int s = 0; s < window.size; ++s) {
    add_scaled(context, weights[s], step.values.value.row(window.first_row + s),
               step.values.cols());
  }
}

void attend_row_backward(const AttentionStep& step, int r, float* dscores, float* dv) {
  const RowWindow window(step, r);
  const float* weights = step.weights.row(r);
  const float* dcontext = step.context.grad.row(r);
  // First the gradient of each log-weight, which is a sum of terms from the score and the Gaussian.
  float total = 0;
  for (int s = 0; s < window.size; ++s) {
    const int row = window.first_row + s;
    dscores[s] = weights[s] * dot(dcontext, step.values.value.row(row), step.values.cols()) +
                 step.dlog.row(r)[s];
    total += dscores[s];
    if (step.values.grad)
      add_scaled(step.values.grad.row(row), weights[s], dcontext, step.values.cols());
  }
  const float* normalized = step.window.renormalize ? weights : step.probs.row(r);
  double dcentre = 0;  // the gradient of the window's centre, times the variance
  for (int s = 0; s < window.size; ++s) {
    const float dlog = dscores[s];
    dscores[s] -= normalized[s] * total;
    dcentre += (step.window.renormalize ? dscores[s] : dlog) * window.distance(s);
  }
  if (step.window.kind == WindowKind::predicted) {
    step.u.grad.add(r, 0, dcentre / step.window.variance() * window.slope());
  }
  compare_backward(dscores, step, r, window, dv);
}

int64_t row_cost(const AttentionStep& step) {
  return int64_t{step.weights.cols} * (step.query.cols() + step.values.cols()) / 4;
}

class Attention final : public AttentionKernels {
 public:
  explicit Attention(const Team& team) : team_(team), dscores_(team.size()) {}

  void attend(const AttentionStep& step) override {
    team_.for_each(step.query.rows(), row_cost(step), [&](int r) HWY_ATTR { attend_row(step, r); });
  }

  void attend_backward(const AttentionStep& step, Tensor dv) override {
    for (Buffer& dscores : dscores_) dscores.reserve<float>(step.weights.cols);
    team_.parallel_for(step.query.rows(), 2 * row_cost(step), [&](Share share) HWY_ATTR {
      for (int r = share.begin; r < share.end; ++r) {
        float* dv_row = dv ? dv.row(r) : nullptr;
        std::fill_n(dv_row, dv.cols, 0.0F);
        attend_row_backward(step, r, dscores_[share.worker].as<float>(), dv_row);
      }
    });
  }

  void guide(Var u, Tensor places, double scale) override {
    const Single d;
    for (int r = 0; r < u.rows(); ++r) {
      const float place = hn::GetLane(sigmoid_of(d, hn::LoadU(d, u.value.row(r))));
      *u.grad.row(r) += static_cast<float>(scale) * (place - *places.row(r));
    }
  }

  void guided_alignment_grad(Tensor dlog, Tensor extents, Tensor positions, double scale) override {
    for (int r = 0; r < dlog.rows; ++r) {
      const int32_t* first = &positions.index(r, 0);
      const auto count = static_cast<int>(std::find(first, first + positions.cols, -1) - first);
      for (int k = 0; k < count; ++k) {
        const int i = first[k] - extents.index(r, 0);
        if (i >= 0 && i < extents.index(r, 1)) dlog.row(r)[i] -= static_cast<float>(scale / count);
      }
    }
  }

 private:
  Team team_;
  std::vector<Buffer> dscores_;  // one for each worker
};

}  // namespace

std::unique_ptr<AttentionKernels> new_attention(const Team& team) {
  return std::make_unique<Attention>(team);
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_attention);
std::unique_ptr<AttentionKernels> make_attention(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_attention)(team);
}
}  // namespace regard::cpu
#endif
