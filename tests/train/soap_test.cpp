#include "train/optimizers/soap.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "backend/reference/reference.h"
#include "base/random.h"
#include "support/devices.h"
#include "train/optimizers/optimizer.h"

namespace regard::testing {
namespace {

using Values = std::vector<double>;
using Gradient = std::function<Values(const Values& weights, int step)>;

struct Shape {
  int rows, cols;
  Role role = Role::matrix;
};

// A matrix that starts at zero, between two vectors, after some updates at a falling rate.
Values descend(Backend backend, OptimizerKind kind, Shape shape, int steps,
               const Gradient& gradient) {
  Weights weights;
  weights.declare("before", Role::bias, 1, 3);
  const Weight& matrix = weights.declare("matrix", shape.role, shape.rows, shape.cols);
  weights.declare("after", Role::bias, 1, 3);
  weights.allocate_values(backend.real);
  Optimizer optimizer(backend, weights, {.optimizer = kind, .adam_beta2 = 0.99, .clip = 0});
  for (int step = 1; step <= steps; ++step) {
    upload<double>(matrix.grad, gradient(download<double>(matrix.value), step));
    EXPECT_TRUE(
        std::isfinite(optimizer.update(step, 0.1 * (steps + 1 - step) / steps).values()[0]));
  }
  EXPECT_EQ(download<double>(weights.gradients()), Values(weights.block_size()));
  return download<double>(matrix.value);
}

Values noise(const Values& like, int seed) {
  Values values(like.size());
  Random random(seed);
  for (double& value : values) value = random.normal();
  return values;
}

double distance(const Values& a, const Values& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

// A bowl whose bottom is noise(1). It is steep along the sum of each row, or of each column, as a
// layer's loss is if all its inputs, or outputs, go together. The first gradients are faint, or
// their squares, taken before the bases are found, would linger for the whole of a short test.
Gradient narrow_bowl(Shape shape, bool across_rows) {
  return [=](const Values& weights, int step) {
    Values gradient = noise(weights, 1), sums(across_rows ? shape.cols : shape.rows);
    const auto line = [&](size_t i) { return across_rows ? i % shape.cols : i / shape.cols; };
    for (size_t i = 0; i < weights.size(); ++i) {
      gradient[i] = weights[i] - gradient[i];
      sums[line(i)] += gradient[i];
    }
    const double scale = step <= 16 ? 1e-4 : 1;
    for (size_t i = 0; i < weights.size(); ++i)
      gradient[i] = scale * (gradient[i] + 30 * sums[line(i)]);
    return gradient;
  };
}

class SoapOn : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, SoapOn, ::testing::ValuesIn(devices()), DeviceName());

TEST_P(SoapOn, IsAdamUntilItsBasesFirstTurn) {
  const Shape wide{131, 259};  // two bases on each side
  const auto after = [&](OptimizerKind kind, int steps) {
    return descend(tuned(), kind, wide, steps, noise);
  };
  EXPECT_LT(distance(after(OptimizerKind::soap, 4), after(OptimizerKind::adam, 4)), 1e-6);
  EXPECT_GT(distance(after(OptimizerKind::soap, 5), after(OptimizerKind::adam, 5)), 1e-3);
}

TEST_P(SoapOn, ReachesTheBottomOfANarrowBowlThatAdamDoesNot) {
  const Shape shape{13, 21};
  for (const bool across_rows : {false, true}) {
    const auto miss = [&](OptimizerKind kind) {
      const Values found = descend(tuned(1, Precision::automatic), kind, shape, 150,
                                   narrow_bowl(shape, across_rows));
      return distance(found, noise(found, 1));
    };
    EXPECT_LT(10 * miss(OptimizerKind::soap), miss(OptimizerKind::adam)) << across_rows;
  }
}

TEST_P(SoapOn, AgreesWithThePlainKernels) {
  for (const Shape shape : {Shape{11, 9}, Shape{40, 9, Role::tied}}) {
    EXPECT_LT(distance(descend(tuned(), OptimizerKind::soap, shape, 20, noise),
                       descend(make_reference_backend(DType::f64), OptimizerKind::soap, shape, 20,
                               noise)),
              1e-4);
  }
}

// Its moments are then zero, and later of rank one.
TEST_P(SoapOn, BearsGradientsThatTakeFewDirections) {
  const Values found =
      descend(tuned(), OptimizerKind::soap, {12, 10}, 40, [](const Values& weights, int step) {
        Values gradient(weights.size());
        gradient[17] = step < 10 ? 0 : 1;
        return gradient;
      });
  EXPECT_LT(found[17], -0.5);
  EXPECT_NEAR(std::inner_product(found.begin(), found.end(), found.begin(), 0.0),
              found[17] * found[17], 1e-3);
}

TEST(Soap, GivesTheSameBitsOnAnyThreads) {
  const auto on = [](int threads) {
    return descend(make_cpu_backend({threads}), OptimizerKind::soap, {300, 270}, 9, noise);
  };
  EXPECT_TRUE(on(1) == on(3));
}

}  // namespace
}  // namespace regard::testing
