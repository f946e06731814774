#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST_P(Tuned, Optimizers) {
  for (const int size : {1, 7, 17, 4095, 8201}) {  // work is divided in chunks of 4096
    SCOPED_TRACE(size);
    expect_twins(1e-5, [&](Backend& b, Tensors& t) {
      const auto next = [&](double clip) {
        const Update update{t.random(1, size), t.random(1, size), t.f64(-1), clip, 0.5};
        b.updates->sum_squares(update.squared_norm, update.gradients);
        return update;
      };
      b.updates->sgd(next(0.1));
      b.updates->adam(next(0), {t.random(1, size), t.filled(1, size, 0.1), 0.9, 0.98, 1e-2, 3});
      b.updates->adadelta(next(9), {t.filled(1, size, 0.1), t.filled(1, size, 0.2), 0.95, 1e-2});
    });
  }
}

TEST_P(Tuned, SgdClipsOnlyAboveTheLimitAndClearsTheGradients) {
  on_both([](Backend& b, Tensors& t) {
    for (const auto& [clip, scale] : {std::pair{0.0, 1.0}, {6.0, 1.0}, {1.0, 0.2}}) {
      const Update update{t.of({1, 1}), t.of({3, -4}), t.f64(-1), clip, 0.1};
      b.updates->sum_squares(update.squared_norm, update.gradients);
      b.updates->sgd(update);
      EXPECT_TRUE(holds(update.squared_norm, {25}));
      EXPECT_TRUE(holds(update.weights, {1 - 0.3 * scale, 1 + 0.4 * scale}));
      EXPECT_TRUE(holds(update.gradients, {0, 0}));
    }
  });
}

TEST_P(Tuned, AdamByHand) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor weights = t.of({1, 1});
    Adam adam{t.of({0, 0}), t.of({0, 0}), 0.5, 0.75, 1, 1};
    b.updates->adam({weights, t.of({3, 0}), t.f64(0), 0, 0.1}, adam);
    EXPECT_TRUE(holds(weights, {1 - 0.1 * 3 / (3 + 1), 1}));
    adam.step = 2;
    b.updates->adam({weights, t.of({-1, 0}), t.f64(0), 0, 0.1}, adam);
    EXPECT_TRUE(holds(adam.m, {0.25, 0}));
    EXPECT_TRUE(holds(adam.v, {1.9375, 0}));
    EXPECT_TRUE(holds(weights, {0.925 - 0.1 / 3 / (std::sqrt(31.0 / 7) + 1), 1}));
  });
}

TEST_P(Tuned, AdadeltaByHand) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor weights = t.of({0});
    const Adadelta adadelta{t.of({4}), t.of({3}), 0.75, 1};
    b.updates->adadelta({weights, t.of({4}), t.f64(0), 0, 1}, adadelta);
    EXPECT_TRUE(holds(adadelta.squared_gradients, {7}));
    EXPECT_TRUE(holds(weights, {-std::sqrt(4.0 / 8) * 4}));
    EXPECT_TRUE(holds(adadelta.squared_steps, {0.75 * 3 + 0.25 * 8}));
  });
}

}  // namespace
}  // namespace regard::testing
