// Samples that are laid out as the public files are.
#include <fmt/format.h>

#include "tables/entry_writer.h"
#include "tables/reading.h"

namespace regard::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kCmudict =
    "aalborg AO1 L B AO0 R G # place, danish\nread R EH1 D\nread(2) R IY1 D\nreader R IY1 D ER0\n";
constexpr std::string_view kOldCmudict =
    ";;; # CMUdict  --  Major Version: 0.07\n;;;\n#HASH-MARK  HH AE1 M AA2 R K\n"
    "READ  R EH1 D\nREAD(1)  R IY1 D\n";
constexpr std::string_view kMfa =
    "about\t0.99\t0.12\t1.33\t0.95\tə b aw t\nabove\tə b ɐ v\nread\t1.0\tɹ ɛ d\n";
constexpr std::string_view kTreebank =
    "# sent_id = 1\n# text = Vamos al mar.\n"
    "1\tVamos\tir\tVERB\t_\tMood=Ind|Person=1\t0\troot\t_\t_\n"
    "2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_\n"
    "2.1\tvamos\tir\tVERB\t_\t_\t_\t_\t0:root\t_\n"
    "\n# sent_id = 2\n"
    "1\t_\t_\tSYM\t_\t_\t0\troot\t_\tSpaceAfter=No\n\n";

// Every source gets these answers.
std::string rewritten(std::string_view contents, std::vector<EntryWriter::Answer> answers,
                      bool with_probabilities = false, const TableOptions& options = {}) {
  const Scratch scratch;
  TableReader table(scratch.write("words", contents), options, NeededSides::source,
                    ReadMode::whole);
  EntryWriter writer(table, with_probabilities);
  std::string text;
  for (TableRow row; table.next(row);) text += writer.write(row, answers);
  return text;
}

TEST(Lexicons, CmudictLosesItsNumbersAndCommentsAndKeepsItsStress) {
  EXPECT_THAT(pairs_in(kCmudict), ElementsAre("aalborg|AO1 L B AO0 R G", "read|R EH1 D",
                                              "read|R IY1 D", "reader|R IY1 D ER0"));
  EXPECT_THAT(pairs_in(kOldCmudict),
              ElementsAre("#HASH-MARK|HH AE1 M AA2 R K", "READ|R EH1 D", "READ|R IY1 D"));
  EXPECT_THAT(note_on(kOldCmudict), HasSubstr("skipped 2 comment lines"));
}

TEST(Lexicons, KaldisFilesWithAndWithoutProbabilities) {
  const Strings expected{"!SIL|sil", "<UNK>|spn", "about|ah b aw t", "read|r eh d", "read|r iy d"};
  const char* number_by_word =
      "!SIL 1.0\tsil\n<UNK> 1.0\tspn\nabout 1.0\tah b aw t\nread 1\tr eh d\nread 0.4\tr iy d\n";
  for (const std::string_view lines : {
           "!SIL sil\n<UNK> spn\nabout ah b aw t\nread r eh d\nread r iy d\n",
           "!SIL\tsil\n<UNK>\tspn\nabout\tah b aw t\nread\tr eh d\nread\tr iy d\n",
           "!SIL 1.0 sil\n<UNK> 1 spn\nabout 1.0 ah b aw t\nread 1 r eh d\nread 2.5e-05 r iy d\r\n",
           number_by_word,
           "!SIL\t1.0 sil\n<UNK>\t1 spn\nabout\t1.0 ah b aw t\nread\t1 r eh d\nread\t0.4 r iy d\n",
       }) {
    EXPECT_EQ(pairs_in(lines, {}, "lexicon.txt"), expected) << lines;
  }
}

TEST(Lexicons, TabsAndSpacesMayTakeTurns) {
  std::string lines;
  for (int i = 0; i < 15; ++i) lines += "ABOUT  AH0 B AW1 T\nABOUTED\tAH0 B AW1 T IH0 D\n";
  const Strings pairs = pairs_in(lines);
  EXPECT_THAT(Strings(pairs.end() - 2, pairs.end()),
              ElementsAre("ABOUT|AH0 B AW1 T", "ABOUTED|AH0 B AW1 T IH0 D"));
}

TEST(Lexicons, MfasNumbersAreNeverThePhones) {
  EXPECT_THAT(pairs_in(kMfa), ElementsAre("about|ə b aw t", "above|ə b ɐ v", "read|ɹ ɛ d"));
  std::string late;
  for (int i = 0; i < 300; ++i) late += fmt::format("word{}\tw ɝ d\n", char('a' + i % 26));
  EXPECT_EQ(pairs_in(late + std::string(kMfa)).back(), "read|ɹ ɛ d");
  EXPECT_EQ(pairs_in(kMfa, {.target_column = "2"}).front(), "about|0.99");
}

TEST(Lexicons, TonesAreNotProbabilities) {
  EXPECT_THAT(pairs_in("yi 1 i 1\nmao m ao 1\nshui sh ui 3\n", {.format = TableFormat::lexicon}),
              ElementsAre("yi|1 i 1", "mao|m ao 1", "shui|sh ui 3"));
}

TEST(Lexicons, SentencesAreNoLexicon) {
  for (const std::string_view lines : {"The dog runs home\nA cat sat on the mat\nWe go\n",
                                       "c a t\nd o g s\n", "我 们 去 学 校 了\n他 是 老 师\n"})
    EXPECT_THAT(refusal_of(lines), HasSubstr("no tab, comma")) << lines;
}

TEST(Lexicons, ACellMayHoldSeveralAnswers) {
  EXPECT_THAT(pairs_in("aa\t/aa/, /aaə/\nab\t/ab/\nac\t/a/ or /c/\nad\tone, two\n"),
              ElementsAre("aa|/aa/", "aa|/aaə/", "ab|/ab/", "ac|/a/ or /c/", "ad|one, two"));
  EXPECT_THAT(
      pairs_in("[A], [B]\t[C], [D]\nIn /a/, /b/\t/a/, /b/\nLalala\tla la la, la la la\n"),
      ElementsAre("[A], [B]|[C], [D]", "In /a/, /b/|/a/, /b/", "Lalala|la la la, la la la"));
}

TEST(Lexicons, TagsAreFoundInAnyColumn) {
  const Strings expected{"gehen\tV;IND;PST;1;SG|ging", "Haus\tN;DAT;PL|Häusern"};
  EXPECT_EQ(pairs_in("gehen\tging\tV;IND;PST;1;SG\n\nHaus\tHäusern\tN;DAT;PL\n"), expected);
  EXPECT_EQ(pairs_in("gehen\tV;IND;PST;1;SG\tging\nHaus\tN;DAT;PL\tHäusern\n"), expected);
  EXPECT_THAT(pairs_in("gehen\tpos=V,tense=PST\tging\nHaus\tpos=N,num=PL\tHäuser\n"),
              ElementsAre("gehen\tpos=V,tense=PST|ging", "Haus\tpos=N,num=PL|Häuser"));
  EXPECT_THAT(pairs_in("ging\tV;PST\nHäuser\tN;PL\n"), ElementsAre("ging|V;PST", "Häuser|N;PL"));
}

TEST(Lexicons, ATreebankGivesEachWordsLemma) {
  EXPECT_THAT(pairs_in(kTreebank),
              ElementsAre("Vamos\tVERB|Mood=Ind|Person=1|ir", "a\tADP|a", "_\tSYM|_"));
  EXPECT_EQ(pairs_in(kTreebank, {.features_column = "none"}).front(), "Vamos|ir");
  EXPECT_EQ(pairs_in(kTreebank, {.source_column = "lemma"}).front(),
            "ir\tVERB|Mood=Ind|Person=1|Vamos");
  EXPECT_THAT(refusal_of(std::string(kTreebank) + "1\tmar\tmar\n"), HasSubstr("line 11"));
}

TEST(Entries, ALexiconComesBackInItsOwnLayout) {
  const std::vector<EntryWriter::Answer> two{{"A B", 0.75}, {"C", 0}};
  EXPECT_EQ(rewritten("read R EH1 D\nread(2) R IY1 D\n", two), "read A B\nread(2) C\n");
  EXPECT_EQ(rewritten(";;; old\nREAD  R EH1 D\n", two), ";;; old\nREAD  A B\nREAD(1)  C\n");
  EXPECT_EQ(rewritten("read 1.0 r eh d\n", two), "read 0.7500 A B\nread 0.0001 C\n");
  EXPECT_EQ(rewritten(kMfa, {two[0]}), "about\t0.7500\tA B\nabove\tA B\nread\t0.7500\tA B\n");
}

TEST(Entries, AListOfWordsBecomesALexicon) {
  EXPECT_EQ(rewritten("cat\ndog\n", {{"A", 0.5}}), "cat\tA\ndog\tA\n");
  EXPECT_EQ(rewritten("cat\n", {{"A", 0.5}, {"B", 0.25}}, true),
            "cat\t0.5000\tA\ncat\t0.2500\tB\n");
}

TEST(Entries, AFormTakesItsOwnColumn) {
  const TableOptions tagged{.model_has_tags = true};
  EXPECT_EQ(rewritten("gehen\t\tV;PST\n", {{"ging"}}, false, tagged), "gehen\tging\tV;PST\n");
  EXPECT_EQ(rewritten("gehen\tV;PST\tx\n", {{"ging"}}, false, tagged), "gehen\tV;PST\tging\n");
  EXPECT_EQ(rewritten("gehen\tV;PST\n", {{"ging"}}, false, tagged), "gehen\tV;PST\tging\n");
}

TEST(Entries, ATreebankChangesInItsLemmasAlone) {
  std::string expected(kTreebank);
  for (const std::string_view word : {"1\tVamos\t", "2\ta\t", "1\t_\t"}) {
    const size_t lemma = expected.find('\n' + std::string(word)) + 1 + word.size();
    expected.replace(lemma, expected.find('\t', lemma) - lemma, "L");
  }
  EXPECT_EQ(rewritten(kTreebank, {{"L"}}), expected);
}

}  // namespace
}  // namespace regard::testing
