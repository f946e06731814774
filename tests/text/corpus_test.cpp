#include "text/corpus.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "regard/error.h"
#include "support/scratch.h"
#include "text/batches.h"
#include "text/pairs.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

template <class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

// Each pair as "source|target".
Strings read_pairs(const Strings& files) {
  PairReader reader(files);
  Strings pairs;
  for (TextPair pair; reader.next(pair);) pairs.push_back(pair.source + '|' + pair.target);
  return pairs;
}

TEST(Pairs, ComeFromAlignedFiles) {
  const testing::Scratch scratch;
  const Strings files{scratch.write("en", "a\tb\n\nc"), scratch.write("de", "x\r\ny\r\nz\r\n")};
  EXPECT_EQ(read_pairs(files), (Strings{"a\tb|x", "|y", "c|z"}));

  PairReader reader(files);
  TextPair pair;
  ASSERT_TRUE(reader.ready() && reader.next(pair));
  EXPECT_EQ(reader.where(), files[0] + " and " + files[1] + ", line 1");
}

TEST(Pairs, RefuseUnequalFilesWithBothCounts) {
  const testing::Scratch scratch;
  const std::string three = scratch.write("three", "a\nb\nc\n");
  const std::string four = scratch.write("four", "a\nb\nc\nd\n");
  const std::string one = scratch.write("one", "a");
  EXPECT_THAT(refusal([&] {
                read_pairs({three, four});
              }),
              HasSubstr(three + " has 3 lines but " + four + " has 4 lines"));
  EXPECT_THAT(refusal([&] {
                read_pairs({four, one});
              }),
              HasSubstr(four + " has 4 lines but " + one + " has 1 line;"));
}

TEST(Pairs, ComeFromATableWithNoQuoting) {
  const testing::Scratch scratch;
  EXPECT_EQ(read_pairs({scratch.write("t", "\"ab\ta b\ncd\tc d\n")}),
            (Strings{"\"ab|a b", "cd|c d"}));
  EXPECT_EQ(read_pairs({scratch.write("t", "a\tb\textra\n\n \n\tc\nd\t\te")}),
            (Strings{"a|b", "|", "|", "|c", "d|"}));
}

TEST(Pairs, RefuseARowWithNoTab) {
  const testing::Scratch scratch;
  EXPECT_THAT(refusal([&] { read_pairs({scratch.write("t.tsv", "a\tb\nc,d\n")}); }),
              HasSubstr("t.tsv, line 2: the row has no tab"));
}

TEST(Pairs, RefuseALineThatWouldBeCut) {
  const testing::Scratch scratch;
  const std::string table = scratch.write("t", "a\t" + std::string(LineReader::kMaxLineBytes, 'b'));
  EXPECT_THAT(refusal([&] { read_pairs({table}); }), HasSubstr("line 1: the line is longer"));
}

TEST(Pairs, NeedOneOrTwoFiles) {
  EXPECT_THAT(refusal([] { read_pairs({}); }), HasSubstr("0 files"));
  EXPECT_THAT(refusal([] { read_pairs({"a", "b", "c"}); }), HasSubstr("3 files"));
  EXPECT_THAT(refusal([] { read_pairs({"-", "-"}); }), HasSubstr("standard input"));
}

EncodedCorpus encode_table(std::string_view table, int max_length) {
  const testing::Scratch scratch;
  const auto words = load_tokenizer(TokenKind::word, "word\na\nb\n");
  return encode_corpus(TextCorpus::read({{scratch.write("t.tsv", table)}}), *words, *words,
                       max_length);
}

TEST(Corpus, JoinsSeveralCorpora) {
  const testing::Scratch scratch;
  const TextCorpus text = TextCorpus::read(
      {{scratch.write("t", "a\tb\n\n")}, {scratch.write("en", "c c"), scratch.write("de", "d")}});
  ASSERT_EQ(text.size(), 3);
  EXPECT_EQ(text.target(0), "b");
  EXPECT_EQ(text.source(1), "");
  EXPECT_EQ(text.source(2), "c c");
  EXPECT_EQ(text.target(2), "d");
}

TEST(Corpus, CountsSkippedPairsByReason) {
  const char* table = "a\t \na b\tb z\na a a\tb\n\na\tb b b\nb\ta\n";
  const EncodedCorpus encoded = encode_table(table, 2);
  EXPECT_EQ(encoded.skipped, "2 with an empty side, 2 longer than --max-length 2");
  EXPECT_EQ(encoded.kept, (std::vector<size_t>{1, 5}));
  ASSERT_EQ(encoded.corpus.size(), 2);
  EXPECT_TRUE(std::ranges::equal(encoded.corpus.target[0], std::vector{3, kUnknownToken}));
  EXPECT_EQ(encode_table(table, 0).skipped, "2 with an empty side");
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

TEST(Batches, HandleNoPairsAndRefuseNoRoom) {
  EXPECT_TRUE(plan_batches({}, 8, 0, Random(1)).empty());
  EXPECT_THROW(plan_batches({}, 0, 0, Random(1)), InputError);
}

}  // namespace
}  // namespace regard
