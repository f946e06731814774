#include "tokenize/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "data/tokenizers/tokenizer_learning.h"
#include "tokenize/codec.h"

namespace regard {
namespace {

std::unique_ptr<Tokenizer> learnt_from(TokenKind kind, const std::string& text) {
  const auto lines = [&](const LineVisitor& visit) { visit(text); };
  return learn_tokenizer({.kind = kind, .vocabulary_size = 300}, lines).tokenizer;
}

// The units of each token, such as "0 - 1+2".
std::string as_text(const UnitMap& map) {
  std::vector<std::string> tokens;
  for (const UnitMap::Range range : map.tokens) {
    std::string& text = tokens.emplace_back(range.size() == 0 ? "-" : "");
    for (int u = range.first; u < range.end; ++u) {
      text += fmt::format("{}{}", u > range.first ? "+" : "", u);
    }
  }
  return fmt::format("{}", fmt::join(tokens, " "));
}

std::string source_units(TokenKind kind, const std::string& line, Unit unit,
                         LetterCase fold = LetterCase::mixed) {
  const auto tokenizer = learnt_from(kind, "abc");
  const Codec codec{tokenizer.get(), tokenizer.get(), nullptr, fold};
  return as_text(codec.source_units({line}, codec.read({line}), unit));
}

TEST(Units, SpacesBelongToNoWordOrLetter) {
  EXPECT_EQ(source_units(TokenKind::character, " ab \u00A0c", Unit::word), "- 0 0 - - 1");
  EXPECT_EQ(source_units(TokenKind::character, " ab \u00A0c", Unit::letter), "- 0 1 - - 2");
}

TEST(Units, AWordTokenHoldsAllItsLetters) {
  EXPECT_EQ(source_units(TokenKind::word, "ab\t c", Unit::word), "0 1");
  EXPECT_EQ(source_units(TokenKind::word, "ab\t c", Unit::letter), "0+1 2");
}

TEST(Units, ALetterKeepsItsAccentsAndASyllableItsParts) {
  EXPECT_EQ(source_units(TokenKind::decomposed, "é한a", Unit::letter), "0 0 1 1 1 2");
  EXPECT_EQ(source_units(TokenKind::character, "e\u0301n\u0325a", Unit::letter), "0 1 1 2");
}

TEST(Units, CountTheTextBeforeItsCaseIsFolded) {
  EXPECT_EQ(source_units(TokenKind::character, "aßb", Unit::letter, LetterCase::upper), "0 1 1 2");
}

TEST(Units, BytesAndLoneSpacesOfSubwordsGoToTheirWord) {
  const auto subwords = learnt_from(TokenKind::subword, "abc");
  const std::vector<std::string> pieces{"▁", "<0xC3>", "<0xA9>", "▁a", "b", "▁", "▁", "c▁a"};
  EXPECT_EQ(as_text(map_units(*subwords, pieces, Unit::word)), "0 0 0 1 1 - 2 2+3");
  EXPECT_EQ(as_text(map_units(*subwords, pieces, Unit::letter)), "0 0 0 1 2 - 3 3+4");
}

TEST(Units, OfACutLineAreThoseOfItsStart) {
  const auto words = learnt_from(TokenKind::word, "a b");
  const Codec codec{words.get(), words.get()};
  const UnitMap map = codec.source_units({"a b a b"}, codec.read({"a b a b"}, 2), Unit::word);
  EXPECT_EQ(as_text(map), "0 1");
  EXPECT_EQ(map.units, 4);
}

}  // namespace
}  // namespace regard
