#include "support/gradients.h"

#include <array>
#include <deque>

#include "backend/reference/reference.h"
#include "ops/activations.h"
#include "ops/attend.h"
#include "ops/linear.h"
#include "ops/loss.h"
#include "ops/rows.h"
#include "support/attention.h"

namespace regard::testing {
namespace {

class Gradients : public ::testing::Test {
 protected:
  // The results of these two are what the checks differentiate by.
  Var input(int rows, int cols) {
    return leaves.emplace_back(Var{t.random(rows, cols), t.filled(rows, cols, 0)});
  }
  const Weight& weight(int rows, int cols, Role role = Role::matrix) {
    const Var leaf = input(rows, cols);
    Weight& made = weights.emplace_back(Weight{"", role, leaf.value, leaf.grad});
    backend.products->pack(made.forward, made.value, Pass::forward);
    backend.products->pack(made.backward, made.value, Pass::backward);
    return made;
  }

  // Gradients are added to what is there, so two passes must give those of twice the loss.
  void check_loss(const std::function<double()>& loss) {
    const auto run = [&] {
      cx.begin_training(Random(1));
      return loss();
    };
    for (int pass = 0; pass < 2; ++pass) {
      run();
      cx.backward();
    }
    // The loss adds to gradients as it runs, so the checks take copies.
    for (Var& leaf : leaves) leaf.grad = t.of(download<double>(leaf.grad), leaf.rows());
    for (size_t i = 0; i < leaves.size(); ++i) {
      EXPECT_TRUE(has_true_gradient(leaves[i], [&] { return 2 * run(); })) << "leaf " << i;
    }
    leaves.clear();
  }

  // The loss is a fixed random combination of the outputs.
  void check(const std::function<Var()>& operation) {
    check_loss([&] {
      const Var y = operation();
      Random random(2);
      double loss = 0;
      for (int r = 0; r < y.rows(); ++r) {
        for (int c = 0; c < y.cols(); ++c) {
          y.grad.set(r, c, 2 * random.uniform() - 1);
          loss += y.grad.get(r, c) * y.value.get(r, c);
        }
      }
      return loss;
    });
  }

  Backend backend = make_reference_backend(DType::f64);
  Context cx{backend};
  Tensors t{DType::f64};
  std::vector<Var> leaves;
  std::deque<Weight> weights;
};

TEST_F(Gradients, Linear) {
  const Var x = input(3, 4);
  const Weight& w = weight(5, 4);
  const Weight& b = weight(1, 5, Role::bias);
  check([&] { return linear(cx, x, w, &b); });
}

TEST_F(Gradients, TanhOfSeveralTerms) {
  const Var x = input(3, 4);
  const Var h = input(3, 2);
  const Var extra = input(3, 5);
  const Weight& w = weight(5, 4);
  const Weight& u = weight(5, 2);
  const Weight& b = weight(1, 5, Role::bias);
  check(
      [&] { return tanh(cx, add(cx, add_product(cx, weighted_sum(cx, x, w, &b), h, u), extra)); });
}

TEST_F(Gradients, WeightsUsedInTurnSeveralTimes) {
  const Var x = input(4, 3);
  const Weight& w = weight(3, 3);
  const Weight& u = weight(3, 3);
  const Weight& b = weight(1, 3, Role::bias);
  check([&] {
    Var h = x;
    for (int rows = 4; rows > 1; --rows) {
      h = linear(cx, tanh(cx, weighted_sum(cx, h.slice_rows(0, rows), w, &b)), u, &b);
    }
    return h;
  });
}

TEST_F(Gradients, Maxout) {
  const Var u = input(3, 6);
  check([&] { return maxout(cx, as_sum(cx, u)); });
}

TEST_F(Gradients, Normalize) {
  const Var u = input(3, 5);
  const Weight& gain = weight(1, 5, Role::gain);
  const Weight& bias = weight(1, 5, Role::bias);
  check([&] { return tanh(cx, normalize(cx, as_sum(cx, u), gain, bias)); });
}

TEST_F(Gradients, Lstm) {
  const Var gates = input(2, 12);
  const Var previous = input(2, 3);
  check([&] {
    const auto [h, m] = lstm(cx, as_sum(cx, gates), previous);
    return join(cx, h, m);
  });
}

TEST_F(Gradients, Gate) {
  const Var r = input(2, 3);
  const Var x = input(2, 3);
  check([&] { return gate(cx, as_sum(cx, r), x); });
}

TEST_F(Gradients, Blend) {
  const Var z = input(2, 3);
  const Var candidate = input(2, 3);
  const Var previous = input(2, 3);
  check([&] { return gru_update(cx, as_sum(cx, z), as_sum(cx, candidate), previous); });
}

TEST_F(Gradients, GatherAndEmbedWithRepeatsAndBlanks) {
  const Var x = input(3, 2);
  const Weight& table = weight(4, 3, Role::embedding);
  const Tensor index = t.indices({2, -1, 0, 2});
  check([&] { return join(cx, gather(cx, x, index), embed(cx, table, index)); });
}

TEST_F(Gradients, StackWithAPartUsedTwice) {
  const Var a = input(2, 3);
  const Var b = input(1, 3);
  check([&] { return stack(cx, std::array{a, b, a}); });
}

TEST_F(Gradients, Dropout) {
  const Var x = input(3, 8);
  const Tensor keys = t.indices({5, 6, 7});
  check([&] { return dropout(cx, x, 0.4, 1, keys); });
}

TEST_F(Gradients, Attention) {
  for (const AttentionForm& form : attention_forms()) {
    SCOPED_TRACE(form.name);
    AttentionStep step{.comparison = form.comparison,
                       .window = form.window,
                       .target_position = 3,
                       .query = input(3, 5),
                       .keys = form.comparison == Comparison::slots ? Var{} : input(11, 5),
                       .values = input(11, 2),
                       .spans = t.indices({0, 7, 7, 1, 8, 3}, 2),
                       .sentences = t.indices({2, 0, 1})};
    if (form.window.kind == WindowKind::predicted) {
      step.u = input(3, 1);
      // p is 0.81, 4.36 and 0.5: the loss jumps where it crosses an integer.
      upload<double>(step.u.value, std::array{-1.0, 0.5, 0.0});
    }
    const Weight* v =
        form.comparison == Comparison::additive ? &weight(1, 5, Role::score_vector) : nullptr;
    check([&] { return attend(cx, step, v, 7).context; });
  }
}

TEST_F(Gradients, WindowGuide) {
  const Var u = input(2, 1);
  const std::array places{0.1, 0.75};
  check_loss([&] {
    guide_window(cx, {.u = u}, places, 0.5);
    double loss = 0;
    for (int r = 0; r < u.rows(); ++r) {
      const double share = 1 / (1 + std::exp(-u.value.get(r, 0)));
      loss -= places[r] * std::log(share) + (1 - places[r]) * std::log(1 - share);
    }
    return 0.5 * loss;
  });
}

TEST_F(Gradients, SmoothedLossOverOneChunkAndSeveral) {
  for (const int rows : {1, 259}) {
    const Var x = input(rows, 1);
    const Weight& w = weight(3, 1);
    const Weight& b = weight(1, 3, Role::bias);
    const Tensor targets = t.random_indices(rows, 1, 0, 3);
    check_loss([&] {
      const Tensor losses = softmax_loss(cx, x, {&w, &b}, targets, {0.1, 0.25});
      double sum = 0;
      for (int r = 0; r < rows; ++r) sum += losses.get(r, 1);
      return 0.25 * sum;
    });
  }
}

// Positions write a token of the vocabulary, one beyond it, the same again, or nothing.
TEST_F(Gradients, LossWithCopyingOverOneChunkAndSeveral) {
  for (const int rows : {3, 259}) {
    const Var x = input(rows, 2);
    const Weight& w = weight(3, 2);
    const CopySource source{.keys = input(7, 2),
                            .copies = t.indices({2, 3, 3, -1, 2, 3, 1}),
                            .spans = t.indices({0, 5, 5, 2}, 2),
                            .sentences = t.random_indices(rows, 1, 0, 2),
                            .longest = 5};
    const Tensor targets = t.random_indices(rows, 1, 0, 4);
    check_loss([&] {
      const Tensor losses = softmax_loss(cx, x, {&w, nullptr, source}, targets, {0.1, 0.25});
      double sum = 0;
      for (int r = 0; r < rows; ++r) sum += losses.get(r, 1);
      return 0.25 * sum;
    });
  }
}

TEST_F(Gradients, InferenceDropsNothingAndLeavesGradientsAlone) {
  const Var x = input(2, 3);
  const Weight& w = weight(3, 3);
  const Tensor index = t.indices({0, 1});
  cx.begin_inference();
  EXPECT_TRUE(near(dropout(cx, x, 0.9, 1, index).value, x.value, 0));
  softmax_loss(cx, linear(cx, x, w, nullptr), {&w}, index, {0, 1});
  cx.backward();
  EXPECT_TRUE(near(w.grad, t.filled(3, 3, 0), 0));
}

TEST_F(Gradients, DropoutMasksFollowTheNoiseAndTheSite) {
  const Var ones{t.filled(1, 64, 1), t.filled(1, 64, 0)};
  const auto mask = [&](uint64_t seed, uint64_t site) {
    cx.begin_training(Random(seed));
    return download<double>(dropout(cx, ones, 0.5, site, t.indices({0})).value);
  };
  EXPECT_EQ(mask(1, 1), mask(1, 1));
  EXPECT_NE(mask(1, 1), mask(2, 1));
  EXPECT_NE(mask(1, 1), mask(1, 2));
}

}  // namespace
}  // namespace regard::testing
