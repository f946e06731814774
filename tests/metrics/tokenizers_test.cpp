// The expected tokens are those of sacreBLEU 2.6.0.

#include "metrics/tokenizers.h"

#include <gtest/gtest.h>

#include "metrics/python_text.h"

namespace regard {
namespace {

using enum MetricTokenizer;

void expect_tokens(MetricTokenizer tokenizer, std::string_view line, std::string_view expected) {
  const std::u32string separated = separate_tokens(python::decode(line), tokenizer);
  std::u32string joined;
  for (const std::u32string_view token : python::split(separated)) {
    joined.append(joined.empty() ? U"" : U" ").append(token);
  }
  EXPECT_EQ(joined, python::decode(expected)) << line;
}

TEST(MetricTokenizers, Mteval13aKeepsNumbersAndWordsWhole) {
  expect_tokens(v13a, "It's 3.5-fold, e.g. $1,000 (or so).",
                "It's 3.5 - fold , e . g . $ 1,000 ( or so ) .");
  expect_tokens(v13a, "well-known 1990-91 a.b,c", "well-known 1990 - 91 a . b , c");
  expect_tokens(v13a, "In 2017.", "In 2017 .");
  expect_tokens(v13a, ".5 a..5 1,,2 ...", ". 5 a . .5 1 , , 2 . . .");
  expect_tokens(v13a, "„Ja“ – sagte sie…", "„Ja“ – sagte sie…");
}

TEST(MetricTokenizers, Mteval13aUndoesMarkupInOrder) {
  expect_tokens(v13a, "&quot;a&quot; &amp;lt; &amp;quot; &apos;", "\" a \" < & quot ; & apos ;");
  expect_tokens(v13a, "a<skipped>b <skip<skipped>ped>", "ab < skipped >");
  expect_tokens(v13a, "hy-\nphen\nend-\n", "hyphen end-");
}

TEST(MetricTokenizers, InternationalFollowsUnicodeCategories) {
  expect_tokens(intl, "„Ja“ – sagte sie… 5€ 😀x", "„ Ja “ – sagte sie … 5 € 😀 x");
  expect_tokens(intl, "It's 3.5 ٣,٣ x².y", "It ' s 3.5 ٣,٣ x² . y");
  expect_tokens(intl, "In 2017. ", "In 2017.");
  expect_tokens(intl, ".5 a?!5 &amp;", ".5 a ? !5 & amp ;");
}

TEST(MetricTokenizers, CharacterSplitsCodePoints) {
  expect_tokens(character, "e\u0301a 𠀀\u00a0b", "e \u0301 a 𠀀 b");
}

TEST(MetricTokenizers, ChineseSplitsIdeographsAndItsMistakenRange) {
  expect_tokens(zh, "他说：“GPU很快”，对吗？", "他 说 ： “ GPU 很 快 ” ， 对 吗 ？");
  expect_tokens(zh, "a—b→c€d", "a — b → c € d");
  expect_tokens(zh, "𠀀𠀁 ひらがな漢字", "𠀀𠀁 ひらがな 漢 字");
  expect_tokens(zh, " .5 &amp; 2017.", ".5 & amp ; 2017.");
}

TEST(MetricTokenizers, WhiteSpaceIsPythons) {
  expect_tokens(none, "a\034b\037c\u0085d\u00a0e\u2028f\u3000g\th", "a b c d e f g h");
  expect_tokens(none, "a\u200bb\u180ec \ufeffd", "a\u200bb\u180ec \ufeffd");
  expect_tokens(none, " \t", "");
}

TEST(PythonText, LowerCaseIsTheFullMapping) {
  EXPECT_EQ(python::lower("ΟΔΟΣ Σ ΑΣ.Α"), "οδος σ ασ.α");
  EXPECT_EQ(python::lower("İI ẞß ǅ 𐐀"), "i\u0307i ßß ǆ 𐐨");
  EXPECT_EQ(python::lower(""), "");
}

TEST(PythonText, IllFormedBytesBecomeReplacementCharacters) {
  EXPECT_EQ(python::decode("a\xff \xe4\xb8"), U"a\ufffd \ufffd");
}

}  // namespace
}  // namespace regard
