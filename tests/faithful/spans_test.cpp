#include "faithful/spans.h"

#include <gmock/gmock.h>

#include "faithful/faults.h"
#include "faithful/segments.h"
#include "support/refusal.h"

namespace regard::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string_view> spans_in(std::string_view text,
                                       const std::vector<std::string>& own = {}) {
  std::vector<std::string_view> texts;
  for (const Span& span : SpanFinder(own).find(text)) texts.push_back(span.text);
  return texts;
}

TEST(Spans, EachKindIsFoundWholeAndWithoutTheFullStop) {
  for (const std::string_view span : {"47",
                                      "1,000.5",
                                      "10:30",
                                      "2024-01-31",
                                      "-5",
                                      "٤٧",
                                      "anna+x@mail.example.org",
                                      "https://example.org/a_(b)?x=1&y=2#top",
                                      "www.example.com/shop",
                                      "example.net",
                                      "/usr/bin/run.sh",
                                      "C:\\Program Files\\a.txt",
                                      "%s",
                                      "%1$s",
                                      "%.2f",
                                      "%(name)s",
                                      "%1",
                                      "%@",
                                      "{0}",
                                      "{ $count }",
                                      "{{user}}",
                                      "${path}",
                                      "$HOME",
                                      "&brandName;",
                                      "&#160;",
                                      "#1",
                                      "[X12X]",
                                      "<br/>",
                                      "<a href=\"a>b\">",
                                      "</a>",
                                      "😀",
                                      "👩\u200D👩\u200D👧",
                                      "🇩🇪",
                                      "MD5",
                                      "user_name",
                                      "--verbose",
                                      ".5",
                                      "B-52",
                                      "AT&T",
                                      "Ctrl+Shift+S",
                                      "1e-5",
                                      "*.txt",
                                      ".pdf",
                                      "@@name@@",
                                      "<b></b>"}) {
    const std::string line = "See " + std::string(span) + ".";
    EXPECT_THAT(spans_in(line), ElementsAre(span));
  }
}

TEST(Spans, OrdinaryTextHasNone) {
  for (const char* line : {"A man's well-known dog (a pug) runs.", "and/or", "e.g. this",
                           "a < b > c", "<Not Available>", "Fish & chips; tea", "他走了。"}) {
    EXPECT_THAT(spans_in(line), IsEmpty()) << line;
  }
}

TEST(Spans, APercentageIsNoPlaceholder) { EXPECT_THAT(spans_in("Save 50%off"), ElementsAre("50")); }

TEST(Spans, TheTextOfPluralFormsIsLeftToTranslate) {
  EXPECT_THAT(spans_in("{n, plural, one {# dog} other {# dogs}}"),
              ElementsAre("{n, plural, one {", "#", "} other {", "#", "}", "}"));
}

TEST(Spans, AUsersPatternTakesInANumberButBreaksNoAddress) {
  EXPECT_THAT(spans_in("Part AB 12 at http://a.org/AB", {"AB( \\d+)?"}),
              ElementsAre("AB 12", "http://a.org/AB"));
  EXPECT_THAT(refusal([] { spans_in("a", {"(a"}); }), HasSubstr("--protect '(a' is not a regular"));
}

std::vector<std::string> segments_of(std::string_view line, int most = 1) {
  std::vector<std::string> texts;
  for (const auto& [text, is_markup] : split_line(line, SpanFinder().find(line), {}, most))
    texts.push_back((is_markup ? "=" : "") + std::string(text));
  return texts;
}

TEST(Segments, ALineIsSplitIntoSentencesAndMarkup) {
  EXPECT_THAT(segments_of("- <p>Dr. Ng sits. <b>He reads.</b></p>"),
              ElementsAre("=- <p>", "Dr. Ng sits.", "=<b>", "He reads.", "=</b></p>"));
  EXPECT_THAT(segments_of("One. Two. Three.", 2), ElementsAre("One. Two.", "Three."));
  EXPECT_THAT(segments_of("他走了。好"), ElementsAre("他走了。", "好"));
}

TEST(Segments, NoSentenceEndsInASpanOrBeforeItsSpeaker) {
  for (const char* line : {"See http://a.org/?Q.R now.", "\"Stop!\" he said.", "ASK DR. NG."})
    EXPECT_THAT(segments_of(line), ElementsAre(line));
}

TEST(Repeats, WordsPhrasesAndSyllablesAreFound) {
  for (const char* text : {"Hund hund", "auf dem Weg auf dem Weg", "Aricmberberber"})
    EXPECT_FALSE(find_repeats(text).empty()) << text;
  for (const char* text : {"Ein Hund und ein Hund", "1 1 1", "Ja!!!", "Bananen", "看看"})
    EXPECT_TRUE(find_repeats(text).empty()) << text;
}

}  // namespace
}  // namespace regard::testing
