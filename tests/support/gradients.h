#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "support/tensors.h"

namespace regard::testing {

// Compares x.grad with central differences of `loss`, which reads x.value. A gradient of all zeros
// fails, since it would show nothing.
inline ::testing::AssertionResult has_true_gradient(Var x, const std::function<double()>& loss) {
  constexpr double kStep = 1e-5;
  constexpr double kTolerance = 1e-7;
  Tensors tensors(DType::f64);
  const Tensor slopes = tensors.random(x.rows(), x.cols());
  double largest = 0;
  for (int r = 0; r < x.rows(); ++r) {
    for (int c = 0; c < x.cols(); ++c) {
      const double value = x.value.get(r, c);
      x.value.set(r, c, value + kStep);
      const double above = loss();
      x.value.set(r, c, value - kStep);
      const double below = loss();
      x.value.set(r, c, value);
      slopes.set(r, c, (above - below) / (2 * kStep));
      largest = std::max(largest, std::abs(slopes.get(r, c)));
    }
  }
  if (largest < 100 * kTolerance) return ::testing::AssertionFailure() << "it has no effect";
  return near(x.grad, slopes, kTolerance);
}

}  // namespace regard::testing
