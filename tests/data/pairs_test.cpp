#include "tables/pairs.h"

#include "tables/reading.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;

Strings read_pairs(const Strings& files) { return listed(TextCorpus::read({files})); }

TEST(Pairs, ComeFromAlignedFiles) {
  const Scratch scratch;
  const Strings files{scratch.write("en", "a\tb\n\nc"), scratch.write("de", "x\r\ny\r\nz\r\n")};
  EXPECT_EQ(read_pairs(files), (Strings{"a\tb|x", "|y", "c|z"}));

  const auto reader = open_pairs(files, {}, ReadMode::streamed);
  TextPair pair;
  ASSERT_TRUE(reader->ready() && reader->next(pair));
  EXPECT_EQ(reader->where(), files[0] + " and " + files[1] + ", line 1");
}

TEST(Pairs, RefuseUnequalFilesWithBothCounts) {
  const Scratch scratch;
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

TEST(Pairs, RefuseALineThatWouldBeCut) {
  EXPECT_THAT(refusal_of("a\t" + std::string(LineReader::kMaxLineBytes, 'b')),
              HasSubstr("line 1: the line is longer"));
}

TEST(Pairs, NeedOneOrTwoFiles) {
  EXPECT_THAT(refusal([] { read_pairs({}); }), HasSubstr("0 files"));
  EXPECT_THAT(refusal([] { read_pairs({"a", "b", "c"}); }), HasSubstr("3 files"));
  EXPECT_THAT(refusal([] { read_pairs({"-", "-"}); }), HasSubstr("standard input"));
}

TEST(Pairs, BeforeAFaultAreStillStreamed) {
  const Scratch scratch;
  const auto reader = open_pairs({scratch.write("t", "a\tb\nc\t\xFF\n")}, {}, ReadMode::streamed);
  TextPair pair;
  ASSERT_TRUE(reader->next(pair));
  EXPECT_EQ(pair.target, "b");
  EXPECT_THAT(refusal([&] { reader->next(pair); }), HasSubstr("line 2: the text is not valid"));
}

TEST(Corpus, JoinsFilesOfDifferentFormats) {
  const Scratch scratch;
  const TextCorpus text = TextCorpus::read({{scratch.write("t", "a\tb\n\n")},
                                            {scratch.write("en", "c c"), scratch.write("de", "d")},
                                            {scratch.write("c", "source;target\ne;f\n")}});
  EXPECT_EQ(listed(text), (Strings{"a|b", "c c|d", "e|f"}));
  ASSERT_EQ(text.messages().notes.size(), 3);
  EXPECT_THAT(text.messages().notes[0],
              HasSubstr(R"(1 pair, the first "a" -> "b"; skipped 1 blank row)"));
}

TEST(Corpus, RefusesFeaturesInOnlySomeFiles) {
  const Scratch scratch;
  const std::string with = scratch.write("with", "lemma,form,tags\na,b,N\n");
  const std::string without = scratch.write("without", "a\tb\n");
  EXPECT_THAT(refusal([&] {
                TextCorpus::read({{without}, {with}});
              }),
              HasSubstr("tags in " + with + " but none in " + without));
}

TEST(Corpus, SelectionKeepsTheNameAndFeatures) {
  const TextCorpus text = corpus_in("a\tb\tN\nc\td\tV\n", {.features_column = "3"});
  const TextCorpus part = text.select(std::vector<size_t>{1});
  EXPECT_EQ(listed(part), Strings{"c\tV|d"});
  EXPECT_EQ(part.name(), text.name());
  EXPECT_TRUE(part.has_tags());
}

TEST(Corpus, IsWrittenAsATableThatReadsBack) {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> awkward{
      {"a, b", "\"c"}, {"source", "target"}, {"en", "de"},     {"a\tb", "c"},
      {"a", "b\r"},    {"<?xml", "b"},       {"\uFEFFa", "b"}, {"", "b"},
      {"sep=", ""},    {"{\"a\":1}", " "},   {"a ||| b", "c"}};
  for (const char* name : {"split.tsv", "split.csv", "split.gz"}) {
    for (const auto& [source, target] : awkward) {
      TextCorpus text;
      text.push_back(source, target);
      text.push_back("x", "y");
      write_pairs(scratch.path(name), text);
      EXPECT_EQ(read_pairs({scratch.path(name)}), listed(text)) << name;
    }
  }
  write_pairs(scratch.path("plain"), corpus_in("a,b\n"));
  EXPECT_EQ(scratch.read("plain"), "a\tb\n");
  write_pairs(scratch.path("tagged"), corpus_in("N,a,b\n", {.features_column = "1"}));
  EXPECT_EQ(scratch.read("tagged"), "source\ttarget\tfeatures\na\tb\tN\n");
  EXPECT_EQ(read_pairs({scratch.path("tagged")}), Strings{"a\tN|b"});
}

}  // namespace
}  // namespace regard::testing
