#include "tokenize/tokenizer.h"

#include <algorithm>

#include "base/fail.h"
#include "base/unicode.h"
#include "tokenize/subwords.h"
#include "tokenize/vocabulary.h"

namespace regard {

std::unique_ptr<Tokenizer> load_tokenizer(TokenKind kind, std::string_view bytes) {
  auto tokenizer =
      kind == TokenKind::subword ? parse_subwords(bytes) : parse_vocabulary(kind, bytes);
  if (!tokenizer) refuse("the model's tokeniser is damaged; use another copy of the model file");
  return tokenizer;
}

Tokenizer::Tokenizer() {
  static_assert(kEos == 0 && kUnk == 1);
  add_piece(kEosPiece, Role::control);
  add_piece(kUnkPiece);
}

Token Tokenizer::add_piece(std::string_view piece, Role role) {
  pieces_.push_back({to_valid_utf8(piece), role});
  if (role == Role::text && size() > kSpecialTokens)
    tokens_.emplace(pieces_.back().text, size() - 1);
  return size() - 1;
}

std::optional<Token> Tokenizer::find(std::string_view piece) const {
  const auto found = tokens_.find(piece);
  return found == tokens_.end() ? std::nullopt : std::optional(found->second);
}

const Tokenizer::Piece& Tokenizer::at(Token token) const {
  if (token < 0 || token >= size()) fail("token {} is not in a vocabulary of {}", token, size());
  return pieces_[token];
}

std::string Tokenizer::piece(Token token) const { return at(token).text; }

std::string Tokenizer::decode(std::span<const Token> tokens) const {
  std::vector<std::string> pieces;
  pieces.reserve(tokens.size());
  for (const Token token : tokens) {
    if (at(token).role == Role::text) pieces.push_back(at(token).text);
  }
  return join(pieces);
}

// A model may emit half a character, or a letter and its accent as two tokens.
std::string Tokenizer::join(std::span<const std::string> pieces) const {
  std::string line = to_nfc(to_valid_utf8(concatenate(pieces)));
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::vector<Token> Tokenizer::banned_tokens() const {
  std::vector<Token> banned;
  if (!has_unknowns()) banned.push_back(kUnk);
  for (Token token = kSpecialTokens; token < size(); ++token) {
    const Piece& piece = pieces_[token];
    const bool ends_line = concatenate({&piece.text, 1}).find_first_of("\n\r") != std::string::npos;
    if (ends_line || piece.role == Role::control) banned.push_back(token);
  }
  return banned;
}

void refuse_blank_training_text() {
  refuse(
      "one side of the training pairs has no text to learn tokens from; check the files given to "
      "--train");
}

}  // namespace regard
