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
  EXPECT_EQ(pairs_in("fit,mine,yours\n0.5,a,b\n0.7,c,d\n"), (Strings{"a|b", "c|d"}));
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

TEST(Columns, OfNumbersDatesIdentifiersOrOneValueArePassedOver) {
  const std::vector<Strings> spares{
      {"0", "1", "2"},
      {"0.93", "-1e-05", "NaN"},
      {"2024-01-31", "2024-02-01", "#DIV/0!"},
      {"5 September 2024", "31 Jan 2024", "1/2/2024 10:00:00 AM GMT+1"},
      {"s1", "doc-b7", "deadbeef9"},
      {"menu.open", "file_name", "https://example.org/a"},
      {"train", "train", "train"},
      {"", "", ""}};
  const Strings pairs{"cat|Katze", "dog|Hund", "a cow|eine Kuh"};
  for (const Strings& spare : spares) {
    for (const size_t place : {0, 1, 2}) {
      std::string table;
      for (size_t i = 0; i < pairs.size(); ++i) {
        Strings cells{pairs[i].substr(0, pairs[i].find('|')),
                      pairs[i].substr(pairs[i].find('|') + 1)};
        cells.insert(cells.begin() + place, spare[i]);
        table += cells[0] + '\t' + cells[1] + '\t' + cells[2] + '\n';
      }
      const TextCorpus text = corpus_in(table);
      EXPECT_EQ(listed(text), pairs) << table;
      EXPECT_THAT(text.messages().warnings, ::testing::IsEmpty()) << table;
    }
  }
}

TEST(Columns, OfNumbersAreReadWhereNothingElseIsLeft) {
  EXPECT_EQ(pairs_in("0\t1\n1\t2\n"), (Strings{"0|1", "1|2"}));
  EXPECT_EQ(pairs_in("id,digits,word,notes\n1,57,fifty-seven,x\n"), Strings{"57|fifty-seven"});
  EXPECT_THAT(corpus_in("id,text\n0,cat\n").messages().warnings.at(0), HasSubstr("row numbers"));
}

TEST(Columns, OfADataFrameAreFound) {
  for (const char* table :
       {",0,1\n0,cat,Katze\n", "0,1\ncat,Katze\n", "Unnamed: 0,0,1\n0,cat,Katze\n",
        ",mine,yours\n0,cat,Katze\n", "\"\",\"V1\",\"V2\"\n\"1\",\"cat\",\"Katze\"\n",
        "en\tde\n1\tcat\tKatze\n", "Timestamp,Email,English (US),German\nnoon,me,cat,Katze\n"}) {
    EXPECT_EQ(pairs_in(table), Strings{"cat|Katze"}) << table;
  }
}

TEST(Columns, ThatAreStillOpenGetAWarningWithTheFlags) {
  for (const char* table : {"a,b,c\n", "English,German,French\na,b,c\n"}) {
    EXPECT_EQ(pairs_in(table), Strings{"a|b"});
    EXPECT_THAT(corpus_in(table).messages().warnings.at(0),
                HasSubstr("--source-column and --target-column"));
    EXPECT_TRUE(
        corpus_in(table, {.source_column = "1", .target_column = "2"}).messages().warnings.empty());
  }
}

TEST(Columns, TellIndonesianFromAnIdentifier) {
  for (const std::string id : {"0", "first"}) {
    const std::string record =
        R"({"id": ")" + id + R"(", "translation": {"en": "cat", "id": "kucing"}})";
    EXPECT_EQ(pairs_in(record), Strings{"cat|kucing"});
    EXPECT_EQ(pairs_in(record, {.target_language = "id"}), Strings{"cat|kucing"});
    EXPECT_EQ(pairs_in(record, {.source_language = "id"}), Strings{"kucing|cat"});
  }
  EXPECT_EQ(pairs_in("no,English,notes\nkatt,cat,x\n", {.target_language = "no"}),
            Strings{"cat|katt"});
  EXPECT_EQ(pairs_in("id,en,de\npet,cat,Katze\n"), Strings{"cat|Katze"});
}

TEST(Columns, InAnotherLanguageThanWasStatedGetAWarning) {
  const char* table = "English,German\na,b\n";
  for (const char* language : {"fr", "fur"}) {
    EXPECT_THAT(corpus_in(table, {.target_language = language}).messages().warnings.at(0),
                HasSubstr("from \"German\""));
  }
  for (const char* language : {"de", "deu", "de-AT", "German"}) {
    EXPECT_TRUE(corpus_in(table, {.target_language = language}).messages().warnings.empty())
        << language;
  }
  EXPECT_EQ(pairs_in("en,sr-Latn,sr-Cyrl\na,b,c\n", {.target_language = "sr-Cyrl"}),
            Strings{"a|c"});
  EXPECT_EQ(pairs_in("English,Italian,Friulian\na,b,c\n", {.target_language = "fur"}),
            Strings{"a|c"});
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
