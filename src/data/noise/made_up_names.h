#pragma once

#include <array>
#include <vector>

#include "base/random.h"
#include "tokenize/tokenizer.h"

namespace regard {

// Puts made-up names in the place of the words that a pair's two sides share. A corpus has few
// names, and a network that meets only "Tom" learns to stop copying after three letters.
class MadeUpNames {
 public:
  // Both sides must be in these subwords.
  explicit MadeUpNames(const Tokenizer& subwords);

  // Renames one shared word wherever it stands, if there is one.
  void rename(std::vector<Token>& source, std::vector<Token>& target, Random random) const;

 private:
  using Word = std::span<const Token>;

  // Of a piece that has only letters, after a space if it starts a word.
  struct Shape {
    int letters = 0;  // 0 for any other piece
    bool starts_word = false;
    bool has_capital = false;
  };

  Shape shape_of(Token token) const;
  std::vector<Word> words_in(std::span<const Token> line) const;
  std::vector<Token> make_up(bool capital, Random random) const;

  std::vector<Shape> shapes_;
  std::array<std::vector<Token>, 2> beginnings_;  // short pieces: without a capital, and with one
  std::vector<Token> continuations_;
};

}  // namespace regard
