#include "align/alignment.h"

#include <gtest/gtest.h>

#include "search/batching.h"
#include "support/networks.h"

namespace regard::testing {
namespace {

TEST(Alignment, OnlyLuongsContentScoresOnAOneWayEncoderLookOneStepLater) {
  const auto offset = [](const std::string& flags, AlignmentOffset choice) {
    return offset_for(*make_network(tiny_settings("bidirectional=false " + flags), {5, 5}), choice);
  };
  for (const char* flags : {"score=dot", "score=general", "score=concat attention=local-p"}) {
    EXPECT_EQ(offset(flags, AlignmentOffset::automatic), 1) << flags;
    EXPECT_EQ(offset(flags, AlignmentOffset::predicting_step), 0) << flags;
  }
  for (const char* flags : {"score=location", "bidirectional=true", "architecture=bahdanau"}) {
    EXPECT_EQ(offset(flags, AlignmentOffset::automatic), 0) << flags;
    EXPECT_EQ(offset(flags, AlignmentOffset::next_step), 1) << flags;
  }
}

TEST(Alignment, WindowsAreAddedPositionByPosition) {
  const AttentionRow late{3, {0.5, 0.25}};
  const AttentionRow early{1, {0.25, 0.5, 0.25}};
  const AttentionRow mean = mean_attention(std::array{&late, &early});
  EXPECT_EQ(mean.start, 1);
  EXPECT_EQ(mean.weights, (std::vector{0.125, 0.25, 0.375, 0.125}));
  EXPECT_EQ(aligned_position(mean, 5), 3);
}

TEST(Alignment, TheEndMarkIsNeverChosen) {
  EXPECT_EQ(aligned_position({0, {0.2, 0.1, 0.7}}, 2), 0);
  EXPECT_EQ(aligned_position({2, {1.0}}, 2), 1);
}

TEST(Alignment, WordsSumTheirSourceTokensAndAverageTheirTargetTokens) {
  const UnitMap source{2, {{0, 1}, {0, 1}, {1, 1}, {1, 2}}};  // then an EOS
  const UnitMap target{3, {{0, 1}, {0, 1}, {1, 2}, {2, 3}}};
  const std::vector<AttentionRow> rows{
      {0, {0.25, 0.25, 0, 0.375}}, {1, {0.5, 0.5}}, {2, {0.25, 0.125, 0.625}}, {4, {1}}};
  const UnitAttention words = attention_between(rows, source, target);
  EXPECT_EQ(words[0].weights, (std::vector{0.5, 0.1875}));
  EXPECT_EQ(to_pharaoh(best_links(words)), "0-0 1-1");
  EXPECT_EQ(to_pharaoh(best_links(words, 0.2)), "0-0");
}

TEST(SearchBatches, HoldLikeLengthsAndFewerOfLongItems) {
  using Batches = std::vector<std::vector<int>>;
  EXPECT_EQ(batches_by_length(std::vector{2, 0, 9, 3, 8, 1}, 2), (Batches{{2, 4}, {3, 0}, {5}}));
  EXPECT_EQ(batches_by_length(std::vector{3000, 9000, 3000, 5}, 64), (Batches{{1}, {0}, {2, 3}}));
  EXPECT_EQ(batches_by_length(std::vector{40, 40, 5, 5, 5, 5}, 4), (Batches{{0, 1}, {2, 3, 4, 5}}));
  EXPECT_EQ(batches_by_length({}, 64), Batches{});
}

}  // namespace
}  // namespace regard::testing
