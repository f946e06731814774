#include "support/attention.h"

#include "backend/twins.h"

namespace regard::testing {
namespace {

// Row r attends to the r-th sentence from the end.
AttentionStep random_step(Tensors& t, const AttentionForm& form, const std::vector<int>& lengths,
                          int size) {
  const int rows = static_cast<int>(lengths.size());
  std::vector<int> spans;
  std::vector<int> sentences;
  int tokens = 0;
  for (const int length : lengths) {
    spans.insert(spans.end(), {tokens, length});
    sentences.push_back(rows - 1 - static_cast<int>(sentences.size()));
    tokens += length;
  }
  const bool slots = form.comparison == Comparison::slots;
  const bool global = form.window.kind == WindowKind::global;
  const bool predicted = form.window.kind == WindowKind::predicted;
  const int width = global ? *std::max_element(lengths.begin(), lengths.end()) : 5;
  const Tensor weights = t.random(rows, width);
  return {.comparison = form.comparison,
          .window = form.window,
          .target_position = 3,
          .query = t.variable(rows, slots && !global ? width : size),
          .keys = slots ? Var{} : t.variable(tokens, size),
          .values = t.variable(tokens, size + 2),
          .v = form.comparison == Comparison::additive ? t.random(1, size) : Tensor{},
          .u = predicted ? t.variable(rows, 1, 3) : Var{},
          .spans = t.indices(spans, 2),
          .sentences = t.indices(sentences),
          .context = t.variable(rows, size + 2),
          .weights = weights,
          .extents = t.random_indices(rows, 2, 0, 99),
          .probs = predicted ? t.random(rows, width) : weights,
          .dlog = t.random(rows, width)};
}

void attend_and_back(Backend& b, Tensors& t, const AttentionStep& step) {
  b.attention->attend(step);
  b.attention->attend_backward(step, step.v ? t.random(step.query.rows(), step.v.cols) : Tensor{});
}

TEST_P(Tuned, Attention) {
  for (const AttentionForm& form : attention_forms()) {
    for (const int size : {1, 9, 49, 270}) {
      SCOPED_TRACE(form.name + ", size " + std::to_string(size));
      expect_twins(2e-5, [&](Backend& b, Tensors& t) {
        attend_and_back(b, t, random_step(t, form, {1, 2, 35, 5, 8, 17, 3, 4, 6, 2}, size));
      });
    }
    expect_twins(2e-5, [&](Backend& b, Tensors& t) {
      attend_and_back(
          b, t, random_step(t, form, {300, 2}, form.comparison == Comparison::slots ? 280 : 5));
    });
  }
}

TEST_P(Tuned, WindowGuide) {
  expect_twins(1e-6, [](Backend& b, Tensors& t) {
    const Var u = t.variable(7, 1, 5);
    b.attention->guide(u, t.random(7, 1), 0.3);
  });
}

TEST_P(Tuned, PullSharesItsWeightAmongPositionsInAndOutOfTheWindow) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor dlog = t.of({1, 1, 1, 0, 0, 0, 0, 0, 0}, 3);
    b.attention->guided_alignment_grad(dlog, t.indices({0, 3, 4, 2, 0, 3}, 2),
                                       t.indices({2, -1, 4, 6, -1, -1}, 2), 3);
    EXPECT_TRUE(holds(dlog, {1, 1, -2, -1.5, 0, 0, 0, 0, 0}));
  });
}

TEST_P(Tuned, AttentionSurvivesHugeScores) {
  expect_twins(1e-6, [](Backend& b, Tensors& t) {
    AttentionStep step = random_step(t, {"", Comparison::slots, {}}, {3, 3}, 3);
    step.query.value = t.of({1e30, -1e30, 200, -200, -201, -1e30}, 2);
    attend_and_back(b, t, step);
  });
}

TEST_P(Tuned, PredictedWindowStaysInsideTheSentence) {
  on_both([](Backend& b, Tensors& t) {
    const AttentionForm form{"", Comparison::dot, {WindowKind::predicted, 2}};
    AttentionStep step = random_step(t, form, {6, 6, 6}, 3);
    step.u.value = t.of({1e30, -1e30, NAN}, 3);
    attend_and_back(b, t, step);
    EXPECT_EQ(download<int>(step.extents), (std::vector{3, 3, 0, 3, 0, 3}));
  });
}

// Luong et al. (2015), eq. 10, for S = 6 and D = 2.
TEST_P(Tuned, LocalPWithEqualScoresGivesTheGaussianAroundTheRealPosition) {
  on_both([](Backend& b, Tensors& t) {
    const AttentionForm form{"", Comparison::dot, {WindowKind::predicted, 2}};
    AttentionStep step = random_step(t, form, {6, 6, 6}, 3);
    const auto logit = [](double p) { return std::log(p / (6 - p)); };
    step.u.value = t.of({logit(0.25), logit(2.5), logit(3)}, 3);
    b.rows->zero(step.query.value);
    b.attention->attend(step);
    EXPECT_EQ(download<int>(step.extents), (std::vector{0, 3, 0, 5, 1, 5}));
    EXPECT_TRUE(holds(step.weights, {0.323078, 0.251613, 0.072088, 0, 0,                //
                                     0.008787, 0.064930, 0.176499, 0.176499, 0.064930,  //
                                     0.027067, 0.121306, 0.200000, 0.121306, 0.027067}));
  });
}

TEST_P(Tuned, LocalAttentionTouchesNothingOutsideItsWindow) {
  for (const AttentionForm& form : attention_forms()) {
    if (form.window.kind == WindowKind::global) continue;
    SCOPED_TRACE(form.name);
    on_both([&](Backend& b, Tensors& t) {
      AttentionStep step = random_step(t, form, {7}, 9);
      if (step.u) step.u.value = t.of({0});  // the centre is 3, as for the monotonic window
      // The memory shrinks to positions 1 to 5, so that 0 and 6 fall in the gaps around it.
      step.spans = t.indices({-1, 7}, 2);
      for (Var* memory : {&step.keys, &step.values}) {
        if (*memory) *memory = t.variable(5, memory->cols());
      }
      attend_and_back(b, t, step);
      for (const Tensor result : {step.context.value, step.query.grad}) {
        for (const double value : download<double>(result)) EXPECT_TRUE(std::isfinite(value));
      }
    });
  }
}

}  // namespace
}  // namespace regard::testing
