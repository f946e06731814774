#include "tables/reading.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;

std::string repeated(std::string_view row) {
  std::string rows;
  for (int i = 0; i < 6; ++i) rows += row;
  return rows;
}

TEST(Header, IsFoundByItsNames) {
  for (const std::string header : {"Word\tIPA", "src_text\ttgt_text", "English\t中文",
                                   "en-US\tpt_BR", "Englisch\tFranzösisch", "text1\ttext2"}) {
    EXPECT_EQ(pairs_in(header + "\na\tb\n"), Strings{"a|b"}) << header;
  }
}

TEST(Header, IsFoundByItsShape) {
  EXPECT_EQ(pairs_in("Eintrag\tLautung\n" + repeated("cat\tk æ t\n")).size(), 6);
  EXPECT_EQ(pairs_in("Ours\tTheirs\n" + repeated("cat\tкот\n")).size(), 6);
  EXPECT_EQ(pairs_in("spoken\twritten\n" + repeated("ten\t10\n")).size(), 6);
  EXPECT_EQ(pairs_in("this\tthat\tcell\n" + repeated("ox\toxen\tN;PL\n")).size(), 6);
}

TEST(Header, IsNeverAnOrdinaryFirstPair) {
  for (const std::string pair : {"word\tWort", "source\tsource", "English\tEnglisch", "form\tforms",
                                 "translation\ttraduction", "to\tzu", "Hello\tHallo"}) {
    EXPECT_EQ(pairs_in(pair + '\n' + repeated("It is here.\tEs ist hier.\n")).size(), 7) << pair;
  }
  EXPECT_EQ(pairs_in("it\tes\nhe\tel\n").size(), 2);
  EXPECT_EQ(pairs_in("A\tAH\n" + repeated("CAT\tK AE T\n")).size(), 7);
  EXPECT_EQ(pairs_in("Tokyo\tTokyo\n" + repeated("cat\tкот\n")).size(), 7);
  EXPECT_EQ(pairs_in("iPhone\tアイフォーン\n" + repeated("猫\tネコ\n")).size(), 7);
}

TEST(Header, CanBeStated) {
  EXPECT_EQ(pairs_in("Title\nmine,yours\na,b\n", {.header = HeaderRow::yes}), Strings{"a|b"});
  EXPECT_EQ(pairs_in("en,de\na,b\n", {.header = HeaderRow::no}), (Strings{"en|de", "a|b"}));
  EXPECT_THAT(note_on("word,mine\na,b\n"), HasSubstr("no header (--header yes if it has one)"));
}

TEST(Header, BelowWhatMayBePairsIsRefused) {
  const char* table = "Words, 2024\nsource,target\na,b\n";
  EXPECT_THAT(refusal_of(table), HasSubstr("line 2: this row (\"source\", \"target\") looks like"));
  EXPECT_EQ(pairs_in(table, {.header = HeaderRow::yes}), Strings{"a|b"});
}

TEST(Columns, GoByNumberOrByNameInAnyCase) {
  EXPECT_EQ(pairs_in("a,b,c\n", {.source_column = "3"}), Strings{"c|a"});
  EXPECT_EQ(pairs_in("a,b,c\n", {.target_column = "1"}), Strings{"b|a"});
  EXPECT_EQ(
      pairs_in("Größe\nx, Größe ,y\na,b,c\n", {.source_column = "GRÖSSE", .target_column = "y"}),
      Strings{"b|c"});
}

TEST(Columns, ThatAreNotThereAreRefusedWithThoseThatAre) {
  EXPECT_THAT(refusal_of("en,de\na,b\n", {.target_column = "fr"}), HasSubstr(R"(from "en", "de")"));
  EXPECT_THAT(refusal_of("mine,yours\n", {.target_column = "his"}),
              HasSubstr(R"("mine", "yours")"));
  EXPECT_THAT(refusal_of("a\tb\n", {.target_column = "3"}), HasSubstr("it has 2 columns"));
  EXPECT_THAT(refusal_of("a\tb\n", {.target_column = "0"}), HasSubstr("count from 1"));
  EXPECT_THAT(refusal_of("a\tb\n", {.source_column = "1", .target_column = "1"}),
              HasSubstr("two flags name column 1"));
  EXPECT_THAT(refusal_of("x,x,y\na,b,c\n", {.source_column = "x"}), HasSubstr("column's number"));
}

TEST(Columns, FollowTheLanguages) {
  EXPECT_EQ(
      pairs_in("German,fr,en-GB\na,b,c\n", {.source_language = "en", .target_language = "de"}),
      Strings{"c|a"});
  EXPECT_EQ(pairs_in("en,id\na,b\n"), Strings{"a|b"});
  EXPECT_EQ(pairs_in("English,French,source\na,b,c\n"), Strings{"a|b"});
}

TEST(Columns, OfRowNumbersGetAWarning) {
  EXPECT_THAT(corpus_in("1,a,b\n2,a,b\n3,a,b\n4,a,b\n5,a,b\n").messages().warnings.at(0),
              HasSubstr("row numbers"));
}

TEST(Features, FollowTheSourceAfterATab) {
  const char* table = "lemma,Tags,form\n\"a\tb\",N;PL,c\n,N,d\n";
  EXPECT_TRUE(corpus_in(table).has_tags());
  EXPECT_EQ(pairs_in(table), (Strings{"a b\tN;PL|c", "|d"}));
  EXPECT_EQ(pairs_in(table, {.features_column = "none"}), (Strings{"a\tb|c", "|d"}));
  EXPECT_EQ(pairs_in("sentence,tags\na,N\n"), Strings{"a|N"});
}

TEST(Features, AreWhatTheModelExpects) {
  const char* table = "lemma,form,tags\na,b,N\n";
  EXPECT_EQ(pairs_in(table, {.model_has_tags = false}), Strings{"a|b"});
  EXPECT_EQ(pairs_in(table, {.source_column = "1", .model_has_tags = true}), Strings{"a\tN|b"});
  EXPECT_THAT(refusal_of("a,b,N\n", {.model_has_tags = true}), HasSubstr("--features-column"));
  EXPECT_THAT(refusal_of(table, {.features_column = "3", .model_has_tags = false}),
              HasSubstr("trained without"));
}

}  // namespace
}  // namespace regard::testing
