#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST_P(Tuned, Tanh) {
  expect_twins_at_each_shape(1e-6, [](Backend& b, Tensors& t, int rows, int n) {
    const Var y = t.variable(rows, n);
    b.cells->tanh(y.value, t.random(rows, n, 6));
    b.cells->tanh_backward(y, t.random(rows, n));
  });
}

TEST_P(Tuned, Relu) {
  expect_twins_at_each_shape(0, [](Backend& b, Tensors& t, int rows, int n) {
    const Var y = t.variable(rows, n);
    b.cells->relu(y.value, t.random(rows, n));
    b.cells->relu_backward(y, t.random(rows, n));
  });
}

TEST_P(Tuned, Ssru) {
  expect_twins_at_each_shape(2e-6, [](Backend& b, Tensors& t, int rows, int n) {
    const Var h = t.variable(rows, n);
    const Var m = t.variable(rows, n);
    const Var before = t.variable(rows, n);
    const Tensor gates = t.random(rows, 2 * n, 4);
    b.cells->ssru(h.value, m.value, gates, before.value);
    b.cells->ssru_backward(h, m, gates, before);
  });
}

TEST_P(Tuned, Maxout) {
  expect_twins_at_each_shape(0, [](Backend& b, Tensors& t, int rows, int n) {
    const Var y = t.variable(rows, n);
    const Tensor u = t.random(rows, 2 * n);
    b.cells->maxout(y.value, u);
    b.cells->maxout_backward(y, u);
  });
}

TEST_P(Tuned, MaxoutPoolsNeighboursAndGivesATieToTheFirst) {
  on_both([](Backend& b, Tensors& t) {
    const Var y{t.random(1, 3), t.of({7, 8, 9})};
    const Tensor u = t.of({1, 2, 5, 5, 4, 3});
    b.cells->maxout(y.value, u);
    b.cells->maxout_backward(y, u);
    EXPECT_TRUE(holds(y.value, {2, 5, 4}));
    EXPECT_TRUE(holds(u, {0, 7, 8, 0, 9, 0}));
  });
}

TEST_P(Tuned, Normalize) {
  for (const bool keeps_input : {false, true}) {
    expect_twins_at_each_shape(2e-5, [&](Backend& b, Tensors& t, int rows, int n) {
      if (n == 1) return;  // its variance is 0, and rounding errors are magnified 300 times
      const Normalization norm{t.random(rows, n, 4), t.random(1, n), t.random(1, n),
                               t.random(rows, 1), keeps_input ? t.variable(rows, n, 4) : Var{}};
      b.cells->normalize(t.random(rows, n), norm);
      const Tensor dy = t.random(rows, n);
      b.cells->normalize_backward(t.random(rows, n), dy, norm);
    });
  }
}

TEST_P(Tuned, Lstm) {
  for (const double limit : {4, 200}) {
    expect_twins_at_each_shape(2e-6, [&](Backend& b, Tensors& t, int rows, int n) {
      const Var h = t.variable(rows, n);
      const Var m = t.variable(rows, n);
      const Var previous = t.variable(rows, n, 3);
      const Tensor gates = t.random(rows, 4 * n, limit);
      b.cells->lstm(h.value, m.value, gates, previous.value);
      b.cells->lstm_backward(h, m, gates, previous);
    });
  }
}

TEST_P(Tuned, LstmGatesAreInputForgetOutputCandidate) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor h = t.random(1, 1);
    const Tensor m = t.random(1, 1);
    const Tensor gates = t.of({0, std::log(3), std::log(0.25), std::atanh(0.6)});
    b.cells->lstm(h, m, gates, t.of({2}));
    EXPECT_TRUE(holds(m, {0.75 * 2 + 0.5 * 0.6}));
    EXPECT_TRUE(holds(h, {0.2 * std::tanh(1.8)}));
  });
}

TEST_P(Tuned, ScalarGateOnAVariableOrAConstant) {
  for (const bool is_constant : {false, true}) {
    expect_twins_at_each_shape(2e-5, [&](Backend& b, Tensors& t, int rows, int n) {
      const Var x = is_constant ? Var{t.random(rows, n)} : t.variable(rows, n);
      const Var y = t.variable(rows, n);
      const Tensor r = t.random(rows, 1, 4);
      b.cells->scalar_gate(y.value, r, x.value);
      b.cells->scalar_gate_backward(y, r, x);
    });
  }
}

TEST_P(Tuned, GruGateAndBlend) {
  expect_twins_at_each_shape(2e-6, [](Backend& b, Tensors& t, int rows, int n) {
    const Var previous = t.variable(rows, n);
    const Var gated = t.variable(rows, n);
    const Var h = t.variable(rows, n);
    const Tensor gates = t.random(rows, 3 * n, 4);
    const Tensor z = gates.slice_cols(0, n);
    const Tensor r = gates.slice_cols(n, n);
    const Tensor candidate = gates.slice_cols(2 * n, n);
    b.cells->gate(gated.value, r, previous.value);
    b.cells->gru_update(h.value, z, candidate, previous.value);
    b.cells->blend_backward(h, z, candidate, previous);
    b.cells->gate_backward(gated, r, previous);
  });
}

TEST_P(Tuned, ActivationsSaturateAndKeepNaN) {
  constexpr int kCount = 17;  // whole vectors and a remainder
  const double arguments[] = {0, 1e-30, 1e-5, 0.17, 43.4, 87, 89, 200, 1e30, 3e38, INFINITY, NAN};
  on_both([&](Backend& b, Tensors& t) {
    for (const double size : arguments) {
      for (const double x : {size, -size}) {
        const Tensor y = t.random(1, kCount);
        b.cells->tanh(y, t.filled(1, kCount, x));
        EXPECT_TRUE(near(y, t.filled(1, kCount, std::tanh(x)), 3e-7)) << "tanh " << x;
        if (size > 0 && size < 1) {
          EXPECT_NEAR(download<double>(y)[0] / std::tanh(x), 1, 1e-6) << x;
        }
        b.cells->gate(y, t.filled(1, kCount, x), t.filled(1, kCount, 1));
        EXPECT_TRUE(near(y, t.filled(1, kCount, 1 / (1 + std::exp(-x))), 3e-7)) << "sig " << x;
      }
    }
  });
}

}  // namespace
}  // namespace regard::testing
