#include <limits>
#include <utility>

#include "backend/twins.h"

namespace regard::testing {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

TEST_P(Tuned, CrossEntropy) {
  for (const auto& test : {std::pair{5.0, 0.0}, {5.0, 0.1}, {200.0, 0.1}}) {
    expect_twins_at_each_shape(3e-6, [&](Backend& b, Tensors& t, int rows, int cols) {
      const auto [limit, smoothing] = test;
      const Tensor targets = t.random_indices(rows, 1, 0, cols);
      const Tensor logits = t.random(rows, cols, limit);
      b.softmax->cross_entropy(t.random(rows, 2), logits, targets, {smoothing, 0.5});
      const Tensor wider = t.random(rows, cols + 3, limit);
      b.softmax->cross_entropy(t.random(rows, 2), wider, targets, {smoothing, 0.5, cols});
      const Tensor lost = t.random(rows, cols, limit);
      b.softmax->cross_entropy(t.random(rows, 2), lost, targets, {smoothing, 0});
      b.rows->zero(lost);
    });
  }
}

TEST_P(Tuned, CrossEntropyByHand) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor losses = t.random(1, 2);
    const Tensor logits = t.of({0, std::log(3)});  // probabilities 1/4 and 3/4
    b.softmax->cross_entropy(losses, logits, t.indices({1}), {0.2, 2});
    EXPECT_TRUE(holds(losses, {-std::log(0.75), -0.1 * std::log(0.25) - 0.9 * std::log(0.75)}));
    EXPECT_TRUE(holds(logits, {2 * (0.25 - 0.1), 2 * (0.75 - 0.9)}));
  });
}

TEST_P(Tuned, ALogitThatIsNaNShowsInTheLoss) {
  on_both([](Backend& b, Tensors& t) {
    for (int c = 0; c < 19; ++c) {
      const Tensor losses = t.random(1, 2);
      const Tensor logits = t.random(1, 19);
      upload<float>(logits.slice_cols(c, 1), std::vector{NAN});
      b.softmax->cross_entropy(losses, logits, t.indices({3}), {});
      EXPECT_TRUE(holds(losses, {NAN, NAN})) << c;
    }
  });
}

TEST_P(Tuned, LogSoftmaxAndMixtures) {
  for (const double limit : {5.0, 200.0, 1e30}) {
    expect_twins_at_each_shape(2e-6, [&](Backend& b, Tensors& t, int rows, int cols) {
      const Tensor members[] = {t.random(rows, cols, limit), t.random(rows, cols, limit)};
      for (const Tensor& member : members) b.softmax->log_softmax(member);
      b.softmax->mix(t.random(rows, cols), members, Mixture::logits);
      b.softmax->mix(t.random(rows, cols), members, Mixture::probabilities);
    });
  }
}

TEST_P(Tuned, MixturesByHand) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor members[] = {t.of({std::log(0.1)}), t.of({std::log(0.4)})};
    const Tensor y = t.random(1, 1);
    b.softmax->mix(y, members, Mixture::logits);
    EXPECT_TRUE(holds(y, {std::log(0.2)}));
    b.softmax->mix(y, members, Mixture::probabilities);
    EXPECT_TRUE(holds(y, {std::log(0.25)}));
  });
}

TEST_P(Tuned, BarAndTopK) {
  expect_twins_at_each_shape(0, [](Backend& b, Tensors& t, int rows, int cols) {
    const Tensor scores = t.random(rows, cols, 9);
    std::vector<double> tied = download<double>(scores);
    for (double& score : tied) score = std::floor(score);
    upload<double>(scores, tied);
    b.softmax->bar(scores, t.random_indices(2, 1, 0, cols));
    for (const int k : {1, 10, 65, 200}) {
      const Tensor best = t.random(rows, k);
      b.softmax->top_k(best, t.random_indices(rows, k, 0, 99), scores);
    }
  });
}

TEST_P(Tuned, BestOfSoftmax) {
  expect_twins_at_each_shape(2e-6, [](Backend& b, Tensors& t, int rows, int cols) {
    const Tensor logits = t.random(rows, cols + 1, 9);
    const Tensor best = t.random(rows, 5);
    const Tensor columns = t.random_indices(rows, 5, 0, 99);
    b.softmax->best_of_softmax(best, columns, logits, t.random_indices(2, 1, 1, cols + 1));
    b.rows->zero(logits.slice_cols(1, cols));
  });
}

TEST_P(Tuned, TopKTakesTheLowerColumnOfATieAndNothingBarred) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor scores = t.of({1, 3, 9, 3, NAN, kNever, 1});
    const Tensor best = t.random(1, 5);
    const Tensor columns = t.random_indices(1, 5, 0, 99);
    b.softmax->bar(scores, t.indices({2}));
    b.softmax->top_k(best, columns, scores);
    EXPECT_TRUE(holds(best, {3, 3, 1, 1, kNever}));
    EXPECT_EQ(download<int>(columns), (std::vector{1, 3, 0, 6, -1}));
  });
}

}  // namespace
}  // namespace regard::testing
