#include "search/step_policy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "backend/cpu/cpu.h"
#include "base/random.h"
#include "tensor/transfer.h"

namespace regard::testing {
namespace {

// With a gap, the first rows fill the beam. Without one, all rows share it. Many scores are tied.
TEST(StepPolicy, AWideBeamGetsWhatEveryRowsWholeListWouldGiveIt) {
  constexpr int kBeam = 150;
  constexpr int kColumns = 300;
  Backend backend = make_cpu_backend({1, Precision::fp32});
  const std::vector<SearchInput> inputs{{.max_length = 9}};
  for (const double gap : {0.0, 0.5, 9.0}) {
    Random random(1);
    std::vector<double> values(size_t{kBeam} * kColumns);
    for (double& value : values) value = static_cast<double>(random.below(40)) / 8;
    std::vector<BeamNode> live(kBeam);
    for (int r = 0; r < kBeam; ++r) live[r].log_probability = -gap * r;
    Context cx(backend);
    cx.begin_inference();
    const Tensor logits = cx.tensor(kBeam, kColumns);

    upload<double>(logits, values);
    const Tensor scores = cx.tensor(kBeam, kBeam);
    const Tensor columns = cx.index_tensor(kBeam, kBeam);
    backend.softmax->best_of_softmax(scores, columns, logits, {});
    std::vector<BeamNode> expected;
    for (int r = 0; r < kBeam; ++r) {
      for (int i = 0; i < kBeam; ++i) {
        expected.push_back(
            {0, r, columns.row<int32_t>(r)[i] + 1, live[r].log_probability + scores.row(r)[i]});
      }
    }
    std::ranges::stable_sort(expected, std::greater(), &BeamNode::log_probability);

    upload<double>(logits, values);
    std::vector<BeamNode> found =
        make_step_policy({.beam_size = kBeam})->expand(cx, logits, live, inputs, 1).front();
    EXPECT_LT(found.size(), expected.size() / 2);
    std::erase_if(found, [](const BeamNode& node) { return node.token == kEos; });
    for (int i = 0; i < kBeam; ++i) {
      ASSERT_EQ(found[i].parent, expected[i].parent) << gap << ", " << i;
      ASSERT_EQ(found[i].token, expected[i].token);
      ASSERT_EQ(found[i].log_probability, expected[i].log_probability);
    }
  }
}

}  // namespace
}  // namespace regard::testing
