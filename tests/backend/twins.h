#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "backend/reference/reference.h"
#include "support/devices.h"
#include "support/tensors.h"

namespace regard::testing {

struct Shape {
  int rows, cols;
};

// Widths on either side of each vector size, and one that takes a GPU's block two rounds. The last
// shape is large enough for every kernel to share it between threads.
constexpr Shape kShapes[] = {{0, 5},  {1, 1},  {2, 3},  {3, 7},  {1, 8},    {2, 9},
                             {2, 15}, {1, 16}, {3, 17}, {2, 49}, {2, 2100}, {67, 131}};

// Makes its tensors, and calls kernels on them.
using Calls = std::function<void(Backend&, Tensors&)>;

// Runs each test on every instruction set that this processor has, and on each kind of GPU.
class Tuned : public OnDevice {
 protected:
  // Afterwards every tensor, inputs included, must be as the reference back end leaves it, and must
  // have the same bits with one thread and with three, or on a GPU in a second run.
  static void expect_twins(double tolerance, const Calls& calls) {
    const Tensors expected = run(make_reference_backend(DType::f32), calls);
    const Tensors actual = run(tuned(1), calls);
    for (size_t i = 0; i < actual.all().size(); ++i) {
      EXPECT_TRUE(near(actual.all()[i], expected.all()[i], tolerance)) << "tensor " << i;
    }
    EXPECT_TRUE(actual.gaps_are_intact());
    EXPECT_TRUE(run(tuned(3), calls).same_bits_as(actual));
  }

  static void expect_twins_at_each_shape(
      double tolerance, const std::function<void(Backend&, Tensors&, int, int)>& calls) {
    for (const Shape& shape : kShapes) {
      SCOPED_TRACE(::testing::Message() << shape.rows << " x " << shape.cols);
      expect_twins(tolerance, [&](Backend& b, Tensors& t) { calls(b, t, shape.rows, shape.cols); });
    }
  }

  // For checks against known values, which the reference back end must pass too.
  static void on_both(const Calls& calls) {
    EXPECT_TRUE(run(make_reference_backend(DType::f32), calls).gaps_are_intact());
    EXPECT_TRUE(run(tuned(), calls).gaps_are_intact());
  }

  static Tensors run(Backend backend, const Calls& calls) {
    SCOPED_TRACE(backend.description);
    Tensors tensors(backend);
    calls(backend, tensors);
    return tensors;
  }
};

// The same, for what only a processor does.
class TunedCpu : public Tuned {
 protected:
  static void expect_the_bits_of_every_processor(const Calls& calls) {
    const CpuOptions plainest{1, Precision::fp32, instruction_sets().back()};
    EXPECT_TRUE(run(tuned(), calls).same_bits_as(run(make_cpu_backend(plainest), calls)));
  }
};

}  // namespace regard::testing
