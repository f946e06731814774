// Text survives tokenising.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "properties/texts.h"

#include "data/tokenizers/tokenizer_learning.h"

namespace regard::testing {
namespace {

// All that tokenising may change.
std::string as_kept(const std::string& line, TokenKind kind) {
  std::string composed = to_nfc(line);
  if (kind != TokenKind::word) return composed;
  return fmt::to_string(fmt::join(split_words(composed), " "));
}

void check_survives(const std::string& line, const Tokenizer& tokenizer) {
  const std::vector<Token> tokens = tokenizer.encode(line);
  RC_ASSERT(std::ranges::min(tokens) >= kSpecialTokens);
  RC_ASSERT(tokenizer.decode(tokens) == as_kept(line, tokenizer.kind()));
  RC_ASSERT(tokenizer.encode(to_nfd(line)) == tokens);
}

RC_GTEST_PROP(AnyText, ComesBackFromASavedTokenizerThatWasLearntFromIt, ()) {
  const TokenKind kind = *any_token_kind();
  const Lines lines = *up_to(8, awkward_line());
  const std::string saved = learnt_from(lines, kind)->save();
  const auto loaded = load_tokenizer(kind, saved);
  RC_ASSERT(loaded->save() == saved);
  for (const std::string& line : lines) check_survives(line, *loaded);
}

RC_GTEST_PROP(AnyText, ComesBackFromSubwordsThatNeverSawIt, ()) {
  const auto tokenizer = learnt_from(*up_to(8, awkward_line()), TokenKind::subword);
  for (const std::string& line : *up_to(20, awkward_line())) check_survives(line, *tokenizer);
}

RC_GTEST_PROP(AnyText, ComesBackFromItsSpellingThoughItsTokensAreUnknown, ()) {
  const TokenKind kind = *any_token_kind();
  const auto tokenizer = learnt_from(*up_to(8, awkward_line()), kind);
  for (const std::string& line : *up_to(20, awkward_line())) {
    const Lines pieces = tokenizer->spell(line);
    RC_ASSERT(pieces.size() == tokenizer->encode(line).size());
    RC_ASSERT(tokenizer->join(pieces) == as_kept(line, kind));
  }
}

RC_GTEST_PROP(AnyText, ComesBackFromATokenizerThatWasGrownForIt, ()) {
  const TokenKind kind = *any_token_kind();
  const Lines earlier = *up_to(8, awkward_line());
  const Lines later = *up_to(8, awkward_line());
  const auto old = learnt_from(earlier, kind);
  const auto grown = grow_tokenizer(*old, {kind}, [&](const LineVisitor& visit) {
    for (const std::string& line : later) visit(line);
  });
  for (Token token = 0; token < old->size(); ++token) {
    RC_ASSERT(grown->piece(token) == old->piece(token));
  }
  for (const Lines& lines : {earlier, later}) {
    for (const std::string& line : lines) check_survives(line, *grown);
  }
}

RC_GTEST_PROP(AnyTokens, ThatSearchMayWriteMakeOneLineOfText, ()) {
  const auto tokenizer = learnt_from(*up_to(8, awkward_line()), *any_token_kind());
  const std::vector<Token> banned = tokenizer->banned_tokens();
  std::vector<Token> tokens = *up_to(300, between(0, tokenizer->size() - 1));
  std::erase_if(tokens, [&](Token token) { return std::ranges::binary_search(banned, token); });
  const std::string text = tokenizer->decode(tokens);
  RC_ASSERT(is_valid_utf8(text));
  RC_ASSERT(text.find_first_of("\r\n") == std::string::npos);
}

}  // namespace
}  // namespace regard::testing
