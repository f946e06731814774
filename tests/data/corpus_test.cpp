#include "data/corpus.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "data/batch_plan.h"
#include "support/refusal.h"
#include "support/scratch.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using testing::refusal;

EncodedCorpus encode_table(std::string_view table, int max_length) {
  const testing::Scratch scratch;
  const auto words = load_tokenizer(TokenKind::word, "word\na\nb\n");
  return encode_corpus(TextCorpus::read({{scratch.write("t.tsv", table)}}),
                       {words.get(), words.get()}, max_length);
}

TEST(Corpus, CountsSkippedPairsByReason) {
  const char* table = "a\t \na b\tb z\na a a\tb\n\na\tb b b\nb\ta\n";
  const EncodedCorpus encoded = encode_table(table, 2);
  EXPECT_EQ(encoded.skipped, "1 with an empty side, 2 longer than --max-length 2");
  EXPECT_EQ(encoded.kept, (std::vector<size_t>{1, 4}));
  ASSERT_EQ(encoded.corpus.size(), 2);
  EXPECT_TRUE(std::ranges::equal(encoded.corpus.target[0], std::vector{3, kUnk}));
  EXPECT_EQ(encode_table(table, 0).skipped, "1 with an empty side");
  EXPECT_EQ(encode_table("a\tb", 1).skipped, "");
}

TEST(Corpus, RefusesWhenNoPairIsLeft) {
  EXPECT_THAT(refusal([] { encode_table("a a a a\tb\na\tb b b\n", 2); }),
              HasSubstr("raise --max-length to 3"));
  EXPECT_THAT(refusal([] { encode_table("a\t\n", 2); }),
              HasSubstr("t.tsv was skipped (1 with an empty side)"));
  EXPECT_THAT(refusal([] { encode_table("", 2); }), HasSubstr("no pairs"));
}

TEST(Corpus, FingerprintSeesTokensOrderAndBoundaries) {
  const auto of = [](const char* table) { return fingerprint(encode_table(table, 0).corpus); };
  const uint64_t original = of("a b\ta\nb\tb");
  EXPECT_EQ(of("a  b\ta\r\nb\tb\n"), original);
  for (const char* other : {"a b\ta\nb\ta", "b\tb\na b\ta", "a\tb a\nb\tb", "a b\ta"}) {
    EXPECT_NE(of(other), original) << other;
  }
}

Corpus corpus_of_mixed_lengths(int size) {
  Corpus corpus;
  for (int i = 0; i < size; ++i) {
    corpus.source.push_back(std::vector<Token>(1 + i % 3));
    corpus.target.push_back(std::vector<Token>(1 + i % 5));
  }
  return corpus;
}

TEST(Batches, HoldEveryPairOnceInOrderOfLength) {
  const Corpus corpus = corpus_of_mixed_lengths(103);
  const auto lengths = [&](int i) { return std::pair(i % 5, i % 3); };
  std::vector<int32_t> all(corpus.size());
  std::iota(all.begin(), all.end(), 0);
  for (const int pool_batches : {0, 1, 4, 1 << 30}) {
    const auto batches = plan_batches(corpus, 8, pool_batches, Random(1));
    EXPECT_EQ(batches.size(), 13);
    std::vector<int32_t> seen;
    for (const auto& batch : batches) {
      EXPECT_LE(batch.size(), 8);
      EXPECT_TRUE(std::ranges::is_sorted(batch, {}, lengths));
      seen.insert(seen.end(), batch.begin(), batch.end());
    }
    std::sort(seen.begin(), seen.end());
    EXPECT_EQ(seen, all);
  }
}

TEST(Batches, NeedNoPaddingWhenOnePoolCanAvoidIt) {
  for (const auto& batch : plan_batches(corpus_of_mixed_lengths(120), 8, 0, Random(1))) {
    for (const int32_t i : batch) EXPECT_EQ(i % 15, batch[0] % 15);
  }
}

// Checkpoints rely on this order, so it must be the same everywhere and stay so.
TEST(Batches, DependOnTheSeedAlone) {
  const Corpus corpus = corpus_of_mixed_lengths(8);
  const std::vector<std::vector<int32_t>> expected{{0, 5, 7}, {6, 1}, {2, 3, 4}};
  EXPECT_EQ(plan_batches(corpus, 3, 2, Random(1)), expected);
  EXPECT_NE(plan_batches(corpus, 3, 2, Random(2)), expected);
}

TEST(Batches, OfTokensAreAsFullAsTheyMayBeAndHoldAPairThatIsTooLong) {
  const Corpus corpus = corpus_of_mixed_lengths(103);
  const auto batches = plan_batches_of_tokens(corpus, 20, Random(1));
  size_t pairs = 0;
  for (const auto& batch : batches) {
    size_t tokens = 0;
    for (const int32_t i : batch) tokens += corpus.target[i].size() + 1;
    EXPECT_LE(tokens, 20);
    pairs += batch.size();
  }
  EXPECT_EQ(pairs, corpus.size());
  EXPECT_LE(batches.size(), (corpus.target.token_count() + pairs) / 15 + 1);
  EXPECT_EQ(plan_batches_of_tokens(corpus, 20, Random(2)).size(), batches.size());
  EXPECT_EQ(plan_batches_of_tokens(corpus, 1, Random(1)).size(), corpus.size());
}

TEST(Batches, HandleNoPairsAndRefuseNoRoom) {
  EXPECT_TRUE(plan_batches({}, 8, 0, Random(1)).empty());
  EXPECT_THROW(plan_batches({}, 0, 0, Random(1)), InputError);
}

}  // namespace
}  // namespace regard
