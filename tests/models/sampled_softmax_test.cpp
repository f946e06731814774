#include "models/sampled_softmax.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tokenize/codec.h"

namespace regard {
namespace {

const std::vector<Token> kTarget = {90, 7, 90};
const std::vector<Token> kCopied = {50, 101, kNoCopy};
const Example kPair{kCopied, kTarget, 0, kCopied};

TEST(SampledSoftmax, TakesTheBatchsTokensInFull) {
  SampledSoftmax sampled;
  sampled.draw({&kPair, 1}, 100, 20, Random(1));
  EXPECT_EQ(sampled.candidates.tokens.size(), 20);
  EXPECT_TRUE(std::ranges::is_sorted(sampled.candidates.tokens));
  for (const Token token : {kEos, 7, 50, 90}) {
    EXPECT_EQ(sampled.candidates.offsets.at(sampled.candidates.column_of(token, 100)), 0);
  }
  EXPECT_EQ(sampled.candidates.column_of(101, 100), 21);

  sampled.draw({&kPair, 1}, 100, 2, Random(1));
  EXPECT_EQ(sampled.candidates.tokens.size(), 6);
}

TEST(SampledSoftmax, CountsEveryTokenOnceOnAverage) {
  constexpr int kDraws = 4000;
  std::vector<double> counted(100);
  SampledSoftmax sampled;
  for (int seed = 0; seed < kDraws; ++seed) {
    sampled.draw({&kPair, 1}, 100, 20, Random(seed));
    const auto& [tokens, offsets] = sampled.candidates;
    for (size_t i = 0; i < tokens.size(); ++i) counted[tokens[i]] += std::exp(offsets[i]) / kDraws;
  }
  EXPECT_THAT(counted, ::testing::Each(::testing::DoubleNear(1, 0.2)));
}

}  // namespace
}  // namespace regard
