#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "data/corpus.h"

namespace regard {

// Teaches a network what its pairs have too little of, by changing both sides at linked places:
// stand-ins of every kind, glossary terms, lines with no final stop, and words on their own.
class PhraseNoise {
 public:
  PhraseNoise(const Codec& codec, const Corpus& corpus);

  // Whether `vary` would do anything with this `random`, and so needs the pair's links.
  static bool wants(Random random);
  // Appends a variant of the pair, and perhaps a phrase of it as a pair of its own.
  void vary(const Example& pair, Random random, Corpus& varied) const;

 private:
  struct Range {
    int first = 0, end = 0;
  };
  // Of one side's tokens.
  class Shapes {
   public:
    explicit Shapes(const Tokenizer& tokenizer);

    std::vector<Range> words_in(std::span<const Token> line) const;
    int letters(std::span<const Token> tokens) const;
    bool is_mark(Token token) const { return at(token).is_mark; }
    bool has_space(Token token) const { return at(token).has_space; }
    bool is_unspaced(Token token) const { return at(token).is_unspaced; }
    bool has_capital(std::span<const Token> line, Range word) const;
    std::optional<Token> space() const { return space_; }
    bool spells_spaces() const { return spells_spaces_; }

   private:
    struct Shape {
      int letters = 0;         // if it has nothing else
      bool has_space = false;  // at its start
      bool is_mark = false;    // punctuation alone
      bool is_unspaced = false;
      bool has_capital = false;  // at its start
    };
    Shape at(Token token) const { return token < std::ssize(shapes_) ? shapes_[token] : Shape{}; }

    std::vector<Shape> shapes_;
    std::optional<Token> space_;
    bool spells_spaces_;  // a space is a token of its own, and not the start of a word's
  };
  struct Phrase {
    Range source, target;
  };
  class Variant;

  // These of the source's words and their translation, if those are linked to no others.
  std::optional<Phrase> phrase_of(const Example& pair, std::span<const Range> words) const;
  std::optional<Phrase> draw_phrase(const Example& pair, int most_words, Random& random) const;
  bool has_name(const Example& pair) const;
  void hide_names(const Example& pair, Variant& variant) const;
  void add_stand_in(const Example& pair, Variant& variant, Random& random) const;
  void change_ending(const Example& pair, Variant& variant, Random& random) const;
  void add_excerpt(const Example& pair, Random& random, Corpus& varied) const;

  Codec codec_;
  Shapes source_, target_;
  bool needs_names_ = true;  // in the place of other phrases, since the pairs have too few
};

}  // namespace regard
