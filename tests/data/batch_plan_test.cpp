#include "data/batch_plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "data/mixing.h"

namespace regard {
namespace {

TEST(BatchPlan, TakesEveryPairOnceAShardAtATimeFromAnyPlace) {
  Corpus corpus;
  for (int i = 0; i < 1003; ++i) {
    const std::vector<Token> tokens(1 + i % 7, 2);
    corpus.push_back({.source = tokens, .target = tokens});
  }
  for (const int tokens : {0, 40}) {
    const BatchPlan::Shape shape{.pairs = 8, .tokens = tokens, .block = 10, .shard = 256};
    BatchPlan plan(corpus, shape);
    std::set<std::vector<int32_t>> epochs;
    for (const int epoch : {1, 2}) {
      std::vector<int32_t> met;
      std::vector<int> shards;
      for (int place = 0; place < plan.steps_per_epoch(); ++place) {
        const std::span<const int32_t> batch = plan.batch(Random(epoch), place);
        EXPECT_TRUE(
            std::ranges::equal(batch, BatchPlan(corpus, shape).batch(Random(epoch), place)));
        met.insert(met.end(), batch.begin(), batch.end());
        for (const int32_t pair : batch) shards.push_back(pair / 10 % 4);
      }
      EXPECT_EQ(std::unique(shards.begin(), shards.end()) - shards.begin(), 4);
      epochs.insert(met);
      std::vector<int32_t> all(corpus.size());
      std::iota(all.begin(), all.end(), 0);
      std::ranges::sort(met);
      EXPECT_EQ(met, all);
    }
    EXPECT_EQ(epochs.size(), 2);
  }
}

// Each part's pairs have a token of their own. Gives how often an epoch has each part's.
std::vector<int> met_in_epoch(std::span<const std::pair<CorpusLabel, int>> parts) {
  Corpus corpus;
  for (Token token = 0; const auto& [label, pairs] : parts) {
    corpus.begin_part(label, 0);
    const std::vector<Token> tokens{token++};
    for (int i = 0; i < pairs; ++i) corpus.push_back({.source = tokens, .target = tokens});
  }
  mix_parts(corpus);
  BatchPlan plan(corpus, {.pairs = 8});
  std::vector<int> met(parts.size());
  for (int place = 0; place < plan.steps_per_epoch(); ++place) {
    for (const int32_t pair : plan.batch(Random(1), place)) ++met.at(corpus[pair].source[0]);
  }
  return met;
}

TEST(BatchPlan, MixesPartsByTheirWeightsAndKeepsTheGivenPairsFromBeingSwamped) {
  using enum CorpusLabel::Kind;
  using Parts = std::vector<std::pair<CorpusLabel, int>>;
  EXPECT_EQ(met_in_epoch(Parts{{{.weight = 3}, 100}, {{}, 100}}), (std::vector{150, 50}));
  EXPECT_EQ(met_in_epoch(Parts{{{}, 200}, {{.kind = back_translated}, 100}}),
            (std::vector{200, 100}));
  EXPECT_EQ(
      met_in_epoch(Parts{{{}, 80}, {{.kind = back_translated}, 880}, {{.kind = lexicon}, 960}}),
      (std::vector{320, 640, 120}));
}

}  // namespace
}  // namespace regard
