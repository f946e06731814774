#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "base/unicode.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "tokenize/tokenizer.h"

// Generators of text, and tokenisers for it.
namespace regard::testing {

using Lines = std::vector<std::string>;

// From `least` to `most`, however small the other parts of the case are.
inline rc::Gen<int> between(int least, int most) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <class T>
rc::Gen<std::vector<T>> up_to(int most, const rc::Gen<T>& item) {
  return rc::gen::resize(most, rc::gen::nonEmpty(rc::gen::container<std::vector<T>>(item)));
}

inline rc::Gen<std::string> joined(const rc::Gen<Lines>& parts) {
  return rc::gen::map(parts, [](const Lines& all) {
    return std::accumulate(all.begin(), all.end(), std::string());
  });
}

inline std::string as_utf8(int code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>((0xFF80 >> more) | (code >> (6 * more)))};
  for (int i = more - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
  return bytes;
}

// Not blank: any characters but the line feed, among much that a tokeniser might take for control.
inline rc::Gen<std::string> awkward_line() {
  const Lines traps{"</s>",   "<unk>",  "<s>",    "<0x41>", "▁",      "▅",      "⁇",      "\\",
                    "\"",     " ",      "  ",     "\t",     "\r",     "\u00A0", "\u2028", "\u0085",
                    "\uFEFF", "\uFFFD", "\u0301", "\u0323", "\u1100", "\u1161", "\u11A8", "\u212B",
                    "\u200D", "\uE000", "é",      "각",     "ﬁ",      "pʰ",     "😀",      {'\0'}};
  const auto character = rc::gen::map(
      rc::gen::oneOf(between(0, 0x7F), between(0x80, 0x2FFF), between(0, 0x10FFFF)), as_utf8);
  const auto part = rc::gen::oneOf(rc::gen::elementOf(traps), character,
                                   rc::gen::elementOf(Lines{"a", "e", "the", "ab "}));
  return rc::gen::suchThat(joined(up_to(12, part)), [](const std::string& line) {
    return is_valid_utf8(line) && !is_blank(line) && line.find('\n') == std::string::npos;
  });
}

inline rc::Gen<TokenKind> any_token_kind() {
  return rc::gen::element(TokenKind::word, TokenKind::character, TokenKind::subword,
                          TokenKind::decomposed);
}

inline std::unique_ptr<Tokenizer> learnt_from(const Lines& lines, TokenKind kind) {
  const auto each = [&](const LineVisitor& visit) {
    for (const std::string& line : lines) visit(line);
  };
  return learn_tokenizer({kind}, each).tokenizer;
}

}  // namespace regard::testing
