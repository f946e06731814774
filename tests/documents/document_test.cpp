#include "documents/running_text.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "documents/lines.h"
#include "support/scratch.h"

namespace regard::testing {
namespace {

// With each segment in brackets.
std::string bracketed(const Document& document) {
  std::vector<std::string> segments = document.segments;
  for (std::string& segment : segments) segment = fmt::format("[{}]", segment);
  return document.rebuild(segments);
}

std::string bracketed(const std::string& text, const std::string& language = "") {
  const Scratch scratch;
  PassageReader reader(scratch.write("document.txt", text), {}, language);
  std::string result;
  while (const auto passage = reader.next()) result += bracketed(passage->document);
  return result;
}

TEST(Document, LinesEndAtLfOrCrlfAlone) {
  EXPECT_EQ(bracketed(read_as_lines("a\u2028b\r\n\n c\rd\f\ne\r")),
            "[a\u2028b]\r\n[]\n[ c\rd\f]\n[e\r]");
  EXPECT_EQ(bracketed(read_as_lines("a\n")), "[a]\n");
  EXPECT_EQ(bracketed(read_as_lines("")), "[]");
}

TEST(Document, RunningTextKeepsItsMarginsAndItsLastLineEnd) {
  EXPECT_EQ(bracketed(read_running_text("One. It went\non.\r\n \n- Two\nmore", "en")),
            "[One.] [It went on.]\r\n \n- [Two more]");
  EXPECT_EQ(bracketed(read_running_text("", "")), "");
}

TEST(Document, KeepsParagraphsBlankLinesAndMargins) {
  EXPECT_EQ(bracketed("\nOne.  Two? Three!\r\n \r\n\r\n\tFour.\nFive"),
            "\n[One.] [Two?] [Three!]\n \n\n\t[Four.]\n[Five]\n");
}

TEST(Document, JoinsASentenceThatIsWrapped) {
  EXPECT_EQ(bracketed("It went\non. This line is long enough to have met\n  Paris. End.\n"),
            "[It went on.] [This line is long enough to have met Paris.] [End.]\n");
}

TEST(Document, LeavesHeadingsListsAndRulesApart) {
  EXPECT_EQ(bracketed("Heading\nText.\n## more\nhere\n- one\n- two\n12. Last\n-----\n"),
            "[Heading]\n[Text.]\n## [more]\n[here]\n- [one]\n- [two]\n12. [Last]\n-----\n");
}

TEST(Document, KnowsAbbreviationsAndInitials) {
  EXPECT_EQ(bracketed("Mr. Li met Dr. Ng and J. R. Smith at 3.30 today. He left.\n"),
            "[Mr. Li met Dr. Ng and J. R. Smith at 3.30 today.] [He left.]\n");
  EXPECT_EQ(bracketed("Er kauft z. B. Obst bei Dr.\nMeier. Gut.\n", "de"),
            "[Er kauft z. B. Obst bei Dr. Meier.] [Gut.]\n");
  EXPECT_EQ(bracketed("Am 3. Mai.", "de-AT"), "[Am 3. Mai.]\n");
  EXPECT_EQ(bracketed("It is 3. So am I. See p. 4 (e.g. Paris). No. No. 5.", "en"),
            "[It is 3.] [So am I.] [See p. 4 (e.g. Paris).] [No.] [No. 5.]\n");
}

TEST(Document, KnowsIcusAbbreviationsButNotThoseThatAreWords) {
  EXPECT_EQ(bracketed("Ask Maj. Ng. It is OK. Go.", "en"), "[Ask Maj. Ng.] [It is OK.] [Go.]\n");
  EXPECT_EQ(bracketed("Das sind 3 Mio. Euro. Gut.", "de"), "[Das sind 3 Mio. Euro.] [Gut.]\n");
  EXPECT_EQ(bracketed("Hij zag Maj. Goed.", "nl"), "[Hij zag Maj.] [Goed.]\n");
}

TEST(Document, EndsNoSentenceInAnAddressOrInSpeech) {
  for (const std::string one : {"See youtube.com/watch?v=abc now.", "\"Stop!\" he said.",
                                "« Stop ! » dit-il.", "„Halt!“, rief er.", "Стой! — сказал он.",
                                "It was (really!) good.", "「止まれ！」と彼は言った。"}) {
    EXPECT_EQ(bracketed(one), '[' + one + "]\n");
  }
}

TEST(Document, LeavesMarksAndNotesWithTheirSentence) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"He said \"Go.\"", "\"No,\" I said."},
      {"Il dit : « Va. »", "« Non », dis-je."},
      {"It is so.[12][a]", "(It was.)"},
      {"It is so.¹", "Next."},
      {"It is so.[^note]", "Next."},
      {"Great! 😀", "Next."},
      {"Sí.", "¿No?"},
      {"यह है।", "वह है।"}};
  for (const auto& [first, second] : pairs)
    EXPECT_EQ(bracketed(fmt::format("{} {}", first, second)),
              fmt::format("[{}] [{}]\n", first, second));
  EXPECT_EQ(bracketed("他说：“走。”“不。”（好。）「再见」"),
            "[他说：“走。”] [“不。”] [（好。）] [「再见」]\n");
}

TEST(Document, SplitsTokenisedTextInLowerCase) {
  EXPECT_EQ(bracketed("a man runs . a dog sits .\n"), "[a man runs .] [a dog sits .]\n");
}

TEST(Document, AddsNoSpacesToChinese) {
  EXPECT_EQ(bracketed("你好。再见！\n"), "[你好。] [再见！]\n");
  EXPECT_EQ(read_running_text("A b. C d. E f.", "")
                .rebuild(std::array<std::string, 3>{"你好。", "", "再见！"}),
            "你好。再见！");
}

}  // namespace
}  // namespace regard::testing
