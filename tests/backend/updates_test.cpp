#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST_P(Tuned, WeightsDecayBeforeTheyMove) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor weights = t.filled(1, 17, 4);
    b.updates->sgd({.weights = weights,
                    .gradients = t.filled(1, 17, 2),
                    .squared_norm = t.f64(68),
                    .rate = 0.5,
                    .kept = 0.75});
    EXPECT_TRUE(holds(weights, std::vector(17, 2.0)));
  });
}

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

// Two matrices with gaps around them, whose bands straddle the threads' shares.
TEST_P(TunedCpu, AnUpdateKeepsPackedWeightsUpToDate) {
  for (const Precision precision : {Precision::fp32, Precision::automatic}) {
    const Backend b = tuned(3, precision);
    Tensors t;
    const Tensor all = t.dense(1, 40'000);
    const Tensor weights[] = {{all.address(0, 16), 150, 130, 130, DType::f32},
                              {all.address(0, 20'000), 65, 257, 257, DType::f32}};
    std::unique_ptr<PackedMatrix> kept[2][2];
    std::vector<Repacking> repackings;
    for (int i = 0; i < 2; ++i) {
      b.products->pack(kept[i][0], weights[i], Pass::forward);
      b.products->pack(kept[i][1], weights[i], Pass::backward);
      repackings.push_back({weights[i], dynamic_cast<BandedMatrix*>(kept[i][0].get()),
                            dynamic_cast<BandedMatrix*>(kept[i][1].get())});
    }
    if (repackings[0].forward == nullptr) continue;  // oneDNN packs whole matrices

    std::vector<double> moved = download<double>(all);
    for (double& weight : moved) weight -= 0.5;
    b.updates->sgd({all, t.filled(1, all.cols, 1), t.f64(0), 0, 0.5, repackings});
    EXPECT_TRUE(holds(all, moved));
    for (int i = 0; i < 2; ++i) {
      for (const Pass pass : {Pass::forward, Pass::backward}) {
        const bool forward = pass == Pass::forward;
        std::unique_ptr<PackedMatrix> fresh;
        b.products->pack(fresh, weights[i], pass);
        const Tensor x = t.random(1, forward ? weights[i].cols : weights[i].rows);
        const Tensor actual = t.random(1, forward ? weights[i].rows : weights[i].cols);
        const Tensor expected = t.random(1, actual.cols);
        b.products->multiply(actual, x, *kept[i][forward ? 0 : 1], {});
        b.products->multiply(expected, x, *fresh, {});
        EXPECT_TRUE(near(actual, expected, 0));
      }
    }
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

TEST_P(Tuned, ALazyUpdateLeavesUnusedWeightsAndTheirMeans) {
  on_both([](Backend& b, Tensors& t) {
    // Whole vectors that are unused, used and partly used, and a remainder.
    constexpr int kSize = 51;
    std::vector<double> gradients(kSize), weights(kSize, 1), means(kSize, 2);
    for (int i = 16; i < kSize; i += i < 32 ? 1 : 3) {
      gradients[i] = 4;
      means[i] = 3;
      weights[i] = 1 - 0.1 * 6 / (std::sqrt(32.0) + 1);
    }
    const Update update{t.filled(1, kSize, 1), t.of(gradients), t.f64(0), 0, 0.1, {}, true};
    const Adam adam{t.filled(1, kSize, 2), t.filled(1, kSize, 16), 0.5, 0.5, 1, 1};
    b.updates->adam(update, adam);
    EXPECT_TRUE(holds(update.weights, weights));
    EXPECT_TRUE(holds(adam.m, means));
    EXPECT_TRUE(holds(update.gradients, std::vector<double>(kSize)));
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
