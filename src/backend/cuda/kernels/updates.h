#pragma once

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/updates.h"

namespace regard::cuda {

// sums[i] = the sum of the squares of the i-th stretch of x.
struct SumSquares {
  static constexpr int kCost = 4;
  static constexpr int kStretch = 32 * kBlockSize;

  Tensor sums, x;

  constexpr int tasks() const { return sums.cols; }
  void declare(auto& uses) const { uses.write(sums).read(x); }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    const int first = task * kStretch;
    const double sum = block.sum(std::min(+kStretch, x.cols - first), [&](int i) {
      const double value = at(x, 0, first + i);
      return value * value;
    });
    if (block.leads()) at<double>(sums, 0, task) = sum;
  }
};

struct Total {
  Tensor total, sums;  // f64

  static constexpr int tasks() { return 1; }
  void declare(auto& uses) const { uses.write(total).read(sums); }

  REGARD_PORTABLE void run(ThreadBlock block, int /*task*/) const {
    const double sum = block.sum(sums.cols, [&](int i) { return at<double>(sums, 0, i); });
    if (block.leads()) at<double>(total, 0) = sum;
  }
};

// Computes the clipping factor once, since most GPUs are slow in double precision.
struct ClippingScale {
  Tensor scale;
  Update update;

  void declare(auto& uses) const { uses.write(scale).read(update.squared_norm); }
  REGARD_PORTABLE void operator()(int /*r*/, int /*c*/) const {
    at(scale, 0) = static_cast<float>(update.scale());
  }
};

// Moves each weight against rule(its index, its clipped gradient).
template <class Rule>
struct Descend {
  Tensor weights, gradients, scale;
  float rate, kept;
  bool lazy;
  Rule rule;

  void declare(auto& uses) const { rule.declare(uses.write(weights, gradients).read(scale)); }
  REGARD_PORTABLE void operator()(int /*r*/, int i) const {
    if (lazy && at(gradients, 0, i) == 0) return;
    const float weight = kept * at(weights, 0, i);
    at(weights, 0, i) = weight - rate * rule(i, at(scale, 0) * at(gradients, 0, i));
    at(gradients, 0, i) = 0;
  }
};

// Stores 1 - decay separately, since fp32 would lose precision computing it from 0.999.
struct RunningMean {
  explicit RunningMean(double decay)
      : kept(static_cast<float>(decay)), added(static_cast<float>(1 - decay)) {}

  constexpr float operator()(float mean, float value) const { return kept * mean + added * value; }

  float kept, added;
};

struct SgdRule {
  void declare(auto& /*uses*/) const {}
  constexpr float operator()(int /*i*/, float g) const { return g; }
};

struct AdamRule {
  Tensor m, v;
  RunningMean first, second;
  float unbias_m, unbias_v, epsilon;

  void declare(auto& uses) const { uses.write(m, v); }
  REGARD_PORTABLE float operator()(int i, float g) const {
    const float mean = first(at(m, 0, i), g);
    const float square = second(at(v, 0, i), g * g);
    at(m, 0, i) = mean;
    at(v, 0, i) = square;
    return mean * unbias_m / (sqrtf(square * unbias_v) + epsilon);
  }
};

struct AdadeltaRule {
  Tensor squared_gradients, squared_steps;
  RunningMean mean;
  float epsilon;

  void declare(auto& uses) const { uses.write(squared_gradients, squared_steps); }
  REGARD_PORTABLE float operator()(int i, float g) const {
    const float steps = at(squared_steps, 0, i);
    const float gradients = mean(at(squared_gradients, 0, i), g * g);
    const float step = sqrtf(steps + epsilon) / sqrtf(gradients + epsilon) * g;
    at(squared_gradients, 0, i) = gradients;
    at(squared_steps, 0, i) = mean(steps, step * step);
    return step;
  }
};

}  // namespace regard::cuda
