#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "tokenize/tokenizer.h"

namespace regard {

// In bytes. A piece may be written at every step, so a model must not hold a book as one.
constexpr size_t kLongestPieceBytes = 1000;

// What every kind of tokeniser shares: a table of pieces that starts with the marks, and the way
// from tokens back to one clean line.
class PieceTokenizer : public Tokenizer {
 public:
  int size() const final { return static_cast<int>(pieces_.size()); }
  std::string piece(Token token) const final;
  std::string decode(std::span<const Token> tokens) const final;
  std::string join(std::span<const std::string> pieces) const final;
  std::optional<Token> find(std::string_view piece) const final;
  std::vector<Token> banned_tokens() const final;

 protected:
  enum class Role { text, control };

  PieceTokenizer();

  // Gives `piece` the next token. A control piece is never read from text, nor written to it.
  Token add_piece(std::string_view piece, Role role = Role::text);

  // The bytes that these pieces stand for, which need not be valid text.
  virtual std::string concatenate(std::span<const std::string> pieces) const = 0;
  virtual bool has_unknowns() const = 0;

 private:
  struct Piece {
    std::string text;
    Role role;
  };

  const Piece& at(Token token) const;

  std::vector<Piece> pieces_;
  TextMap<Token> tokens_;  // of all text pieces but UNK
};

[[noreturn]] void refuse_blank_training_text();

}  // namespace regard
