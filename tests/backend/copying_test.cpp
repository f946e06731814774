#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST_P(Tuned, Copying) {
  expect_twins_at_each_shape(2e-5, [](Backend& b, Tensors& t, int rows, int size) {
    const CopyStep step{.x = t.variable(rows, size),
                        .keys = t.variable(41, size),
                        .copies = t.random_indices(41, 1, -1, 9),
                        .spans = t.indices({0, 1, 1, 35, 36, 5}, 2),
                        .sentences = t.random_indices(rows, 1, 0, 3),
                        .vocabulary = 6,
                        .probs = t.random(rows, 35)};
    b.copying->merge(t.random(rows, 11, 3), step);
    b.copying->merge_backward(t.random(rows, 11), step);
    b.rows->zero(step.probs);
  });
}

TEST_P(Tuned, CopyingAddsEachPositionsWeightToItsToken) {
  on_both([](Backend& b, Tensors& t) {
    const Tensor logits = t.of({0, std::log(2), 7, 7});
    b.copying->merge(logits, {.x = {t.of({1})},
                              .keys = {t.of({std::log(3), std::log(4), std::log(5), 9}, 4)},
                              .copies = t.indices({1, 2, 2, -1}),
                              .spans = t.indices({0, 4}, 2),
                              .sentences = t.indices({0}),
                              .vocabulary = 2,
                              .probs = t.random(1, 4)});
    EXPECT_TRUE(holds(logits.slice_cols(0, 3), {0, std::log(2 + 3), std::log(4 + 5)}));
    EXPECT_LT(download<double>(logits)[3], kImpossible / 2);
  });
}

}  // namespace
}  // namespace regard::testing
