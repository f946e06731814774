#include <numeric>

#include "backend/twins.h"

namespace regard::testing {
namespace {

struct Form {
  bool causal = false, scattered = false, guided = false;
};

std::vector<int> spans_of(const std::vector<int>& lengths) {
  std::vector<int> spans;
  for (int first = 0; const int length : lengths) {
    spans.insert(spans.end(), {first, length});
    first += length;
  }
  return spans;
}

std::vector<int> falling(int count) {
  std::vector<int> rows(count);
  std::iota(rows.rbegin(), rows.rend(), 0);
  return rows;
}

// Unless it is causal, the g-th group attends to the g-th span from the end.
HeadAttention random_heads(Tensors& t, Form form, const std::vector<int>& lengths, int heads,
                           int size) {
  const int rows = std::accumulate(lengths.begin(), lengths.end(), 0);
  const int longest = std::ranges::max(lengths);
  const Tensor spans = t.indices(spans_of(lengths), 2);
  const Tensor order = form.scattered ? t.indices(falling(rows)) : Tensor{};
  return {.heads = heads,
          .causal = form.causal,
          .longest = longest,
          .queries = t.variable(rows, heads * size, 2),
          .keys = t.variable(rows, heads * size, 2),
          .values = t.variable(rows, heads * size),
          .query_spans = spans,
          .key_spans = spans,
          .sentences = form.causal ? Tensor{} : t.indices(falling(spans.rows)),
          .query_rows = order,
          .key_rows = order,
          .output = t.variable(rows, heads * size),
          .weights = form.guided ? t.random(rows, longest) : Tensor{},
          .extents = form.guided ? t.random_indices(rows, 2, 0, 99) : Tensor{},
          .dlog = form.guided ? t.random(rows, longest) : Tensor{}};
}

TEST_P(Tuned, Heads) {
  for (const Form form :
       {Form{}, Form{.causal = true, .scattered = true}, Form{.scattered = true, .guided = true}}) {
    for (const auto& [heads, size] : {std::pair{1, 1}, {3, 9}, {2, 32}, {1, 115}}) {
      SCOPED_TRACE(::testing::Message() << heads << " x " << size << ", " << form.causal);
      expect_twins(5e-5, [&, heads = heads, size = size](Backend& b, Tensors& t) {
        const HeadAttention step = random_heads(t, form, {1, 2, 35, 5, 8, 17, 4}, heads, size);
        b.heads->attend(step);
        b.heads->attend_backward(step);
      });
    }
  }
}

TEST_P(TunedCpu, ATransformersForwardPassIsTheSameOnEveryProcessor) {
  for (const int n : {1, 9, 16, 32, 115}) {
    SCOPED_TRACE(n);
    expect_the_bits_of_every_processor([n](Backend& b, Tensors& t) {
      b.rows->add_scaled(t.random(9, n), t.random(9, n), 11.3);
      b.heads->attend(random_heads(t, {}, {1, 2, 35, 5, 8, 17, 4}, 2, n));
      b.cells->normalize(t.random(9, n),
                         {t.random(9, n, 4), t.random(1, n), t.random(1, n), t.random(9, 1)});
      b.cells->ssru(t.random(9, n), t.random(9, n), t.random(9, 2 * n, 4), t.random(9, n));
    });
  }
}

TEST_P(Tuned, HeadsOverALongSpan) {
  expect_twins(5e-5, [](Backend& b, Tensors& t) {
    const HeadAttention step = random_heads(t, {.causal = true, .guided = true}, {300, 2}, 2, 4);
    b.heads->attend(step);
    b.heads->attend_backward(step);
  });
}

// The first head's scores are 0 and log 3 once they are scaled, and the second's are equal.
TEST_P(Tuned, HeadsScaleTheirScoresAndSeeNoLaterKey) {
  on_both([](Backend& b, Tensors& t) {
    const double key = std::sqrt(2) * std::log(3);
    const Tensor spans = t.indices({0, 2}, 2);
    const HeadAttention step{.heads = 2,
                             .causal = true,
                             .longest = 2,
                             .queries = {t.of({1, 0, 0, 0, 1, 0, 0, 0}, 2)},
                             .keys = {t.of({0, 5, 6, 7, key, 8, 9, 1}, 2)},
                             .values = {t.of({4, 0, 2, 6, 8, 4, 4, 0}, 2)},
                             .query_spans = spans,
                             .key_spans = spans,
                             .output = {t.random(2, 4)},
                             .weights = t.random(2, 2),
                             .extents = t.random_indices(2, 2, 5, 9)};
    b.heads->attend(step);
    EXPECT_TRUE(holds(step.output.value, {4, 0, 2, 6, 7, 3, 3, 3}));
    EXPECT_TRUE(holds(step.weights, {1, 0, 0.375, 0.625}));
    EXPECT_EQ(download<int>(step.extents), (std::vector{0, 1, 0, 2}));
  });
}

}  // namespace
}  // namespace regard::testing
