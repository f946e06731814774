#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode.h"
#include "io/feature_map.h"
#include "tokenize/tokenizer.h"
#include "tokenize/units.h"

namespace regard {

constexpr Token kNoCopy = -1;

// A line as a network reads it.
struct SourceTokens {
  std::vector<Token> tokens;  // the text's, then its tags'; none if the text is blank
  // For a network that copies: the output token that each position would write, or kNoCopy.
  std::vector<Token> copies;
  // The pieces that only a copy can write. The i-th is output token (target vocabulary's size + i).
  std::vector<std::string> extended_vocab;
  std::vector<std::string> unseen;  // the symbols and tags that the vocabulary lacks, each once
  int text_tokens = 0;
  bool was_cut = false;
  const FeatureMap* grid = nullptr;  // for a picture, whose one token only tells it from others
};

// A line of a model with feature tags is its text, a tab, and the tags.
struct Tagged {
  explicit Tagged(std::string_view line);

  std::string_view text;
  std::string tags;  // parted by spaces, where the line may also have any of ; | ,
};

inline std::string_view without_tags(std::string_view line, bool tagged) {
  return tagged ? line.substr(0, line.find('\t')) : line;
}

// How one model turns text into tokens and back: a view of its tokenisers.
struct Codec {
  const Tokenizer* source = nullptr;
  const Tokenizer* target = nullptr;
  const Tokenizer* tags = nullptr;  // if it has any. Their tokens follow the source's
  LetterCase fold = LetterCase::mixed;
  bool copies = false;
  bool sees = false;  // a line is then the name of one of the `grids`, and any other is blank
  const FeatureMaps* grids = nullptr;

  int source_size() const { return source->size() + (tags != nullptr ? tags->size() : 0); }

  // The line without its tags, in the case that the source tokeniser reads.
  std::string text_of(std::string_view line) const;
  // Reads at most `most_tokens` of the text, and as many tags; 0 for any number.
  SourceTokens read(std::string_view line, int most_tokens = 0) const;
  // A piece for each token of the source that `line` gave, unknown ones as the line has them.
  std::vector<std::string> spell(std::string_view line, const SourceTokens& read) const;

  // The tokens that a network should write for `text`, with the source's extended_vocab where they
  // serve.
  std::vector<Token> read_target(std::string_view text, const SourceTokens& read) const;
  // A piece for each of those.
  std::vector<std::string> spell_target(std::string_view text, const SourceTokens& read) const;
  std::string piece(Token output, const SourceTokens& read) const;
  std::string write(std::span<const Token> output, const SourceTokens& read) const;

  // For the tokens of the text that `read` gave, and for those of `read_target`.
  UnitMap source_units(std::string_view line, const SourceTokens& read, Unit unit) const;
  UnitMap target_units(std::string_view text, const SourceTokens& read, Unit unit) const;
};

}  // namespace regard
