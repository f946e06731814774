#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_map.h"

namespace regard {

using Token = int32_t;

// The marks. No text is read as one: a literal "</s>" or "<unk>" is data like any other.
constexpr Token kEos = 0;  // the decoder also starts from it
constexpr Token kUnk = 1;
constexpr int kSpecialTokens = 2;
constexpr std::string_view kEosPiece = "</s>";
constexpr std::string_view kUnkPiece = "<unk>";

// In bytes. A piece may be written at every step, so a model must not hold a book as one.
constexpr size_t kLongestPieceBytes = 1000;

// `decomposed` is characters with accents and Hangul syllables taken apart (NFD).
enum class TokenKind { word, character, subword, decomposed };

// Turns text into tokens and back. Text is composed (NFC) and otherwise unchanged, except that
// word tokens forget which white space parted them. Threads may share a tokeniser.
// Every kind shares a table of pieces that starts with the marks, and the way back to one line.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  virtual TokenKind kind() const = 0;
  // Marks included.
  int size() const { return static_cast<int>(pieces_.size()); }

  // Adds no EOS. Blank text gives no tokens, and text that is not UTF-8 is refused.
  virtual std::vector<Token> encode(std::string_view text) const = 0;
  // One piece for each token of encode(text), unknown ones as the text has them.
  virtual std::vector<std::string> spell(std::string_view text) const = 0;

  // Always one line of valid UTF-8. UNK reads "<unk>", and EOS is silent.
  std::string decode(std::span<const Token> tokens) const;
  // As `decode`, from the strings of `piece` and `spell`: for when unknown words were replaced.
  std::string join(std::span<const std::string> pieces) const;
  // For display: "</s>", "<unk>" or the token's text. Always valid UTF-8.
  std::string piece(Token token) const;
  // The bytes that a piece adds to a text, with any space before it. They may be part of a
  // character.
  virtual std::string surface(const std::string& piece) const = 0;

  // The token that has this piece. No piece finds a mark.
  std::optional<Token> find(std::string_view piece) const;
  // Whether `encode` gives this token only for text that the tokeniser was not learnt from: the
  // unknown mark, and the bytes that subwords fall back on.
  virtual bool is_unk_or_byte(Token token) const = 0;

  // What search must never emit, in rising order: tokens that hold LF or CR, control pieces, and
  // UNK where `encode` never gives it.
  std::vector<Token> banned_tokens() const;

  // For the model file. Tokenisers of one kind are the same exactly when these bytes are.
  virtual std::string save() const = 0;

 protected:
  enum class Role { text, control };

  Tokenizer();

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

// Refuses bytes that `save` cannot have given.
std::unique_ptr<Tokenizer> load_tokenizer(TokenKind kind, std::string_view bytes);

struct TokenizerPlan {
  TokenKind kind = TokenKind::subword;
  // Words and characters: the most to keep, marks not counted, or 0 for all.
  // Subwords: marks and the 256 bytes counted, or 0 for 8,000.
  int vocabulary_size = 0;
  // Rarer words and characters are unknown. Subwords ignore it.
  int min_count = 1;
  // The path of a SentencePiece model. If given, it is used as it is and nothing is learnt.
  std::string existing_model;
};

using LineVisitor = std::function<void(std::string_view)>;
// Visits every training line of one side. It may be called several times.
using ForEachLine = std::function<void(const LineVisitor&)>;

[[noreturn]] void refuse_blank_training_text();

}  // namespace regard
