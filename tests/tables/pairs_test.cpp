#include "tables/pairs.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/refusal.h"
#include "support/scratch.h"
#include "tables/text_corpus.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using testing::refusal;
using Strings = std::vector<std::string>;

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

}  // namespace
}  // namespace regard
