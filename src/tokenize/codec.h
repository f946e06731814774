#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode.h"
#include "faithful/masker.h"
#include "tokenize/input.h"
#include "tokenize/tokenizer.h"
#include "tokenize/units.h"

namespace regard {

constexpr Token kNoCopy = -1;

// An Input as a network reads it.
struct SourceTokens {
  // For limits on length, a picture counts as one token.
  size_t size() const { return features != nullptr ? 1 : tokens.size(); }
  bool empty() const { return size() == 0; }

  std::vector<Token> tokens;  // the text's, then its tags'; none if the text is blank
  // For a network that copies: the output token that each position would write, or kNoCopy.
  std::vector<Token> copies;
  // The pieces that only a copy can write. The i-th is output token (target vocabulary's size + i).
  std::vector<std::string> extended_vocab;
  std::vector<std::string> unseen;  // the symbols and tags that the vocabulary lacks, each once
  int text_tokens = 0;
  bool was_cut = false;
  const FeatureMap* features = nullptr;  // of a picture, which has no tokens
  std::optional<MaskedText> masked;      // what the tokens spell, if there is a masker
  int language = 0;                      // as in its Codec
};

// With spaces between them, as their tokeniser reads them.
std::string spaced_tags(std::string_view tags);

// The same, in the order of their bytes.
std::string sorted_tags(std::string_view tags);

// How one model turns text into tokens and back: a view of its tokenisers.
struct Codec {
  const Tokenizer* source = nullptr;
  const Tokenizer* target = nullptr;
  const Tokenizer* tags = nullptr;  // if it has any. Their tokens follow the source's
  LetterCase fold = LetterCase::mixed;
  bool copies = false;
  std::string fold_language;

  const Masker* masker = nullptr;
  bool has_stand_ins = false;  // their tokens follow the tags'. Without, a stand-in is unknown
  bool sorts_tags = false;
  int language = 0;  // which of the network's target languages it asks for

  int source_size() const { return token_of({}) + (has_stand_ins ? kStandInKinds : 0); }
  Token token_of(SpanKind kind) const {
    return source->size() + (tags != nullptr ? tags->size() : 0) + static_cast<int>(kind);
  }
  // Whether the network can write by pointing at its source.
  bool points() const { return copies || has_stand_ins; }

  // Reads at most `most_tokens` of the text, and as many tags; 0 for any number.
  SourceTokens read(const Input& input, int most_tokens = 0) const;
  // The same for a pair, in which only what the target keeps is masked.
  SourceTokens read_pair(const InputPair& pair, int most_tokens = 0) const;
  // A piece for each position of what `input` gave, unknown ones as the text has them.
  std::vector<std::string> spell(const Input& input, const SourceTokens& read) const;

  // The tokens that a network should write for `text`, with the extended vocabulary where it
  // serves.
  std::vector<Token> read_target(std::string_view given, const SourceTokens& read) const;
  // A piece for each of those.
  std::vector<std::string> spell_target(std::string_view text, const SourceTokens& read) const;
  // As the network has it, so perhaps a stand-in.
  std::string piece(Token output, const SourceTokens& read) const;
  // As the user gets them.
  std::vector<std::string> pieces(std::span<const Token> output, const SourceTokens& read) const;
  std::string write(std::span<const Token> output, const SourceTokens& read) const;

  // For the tokens of the text that `read` gave, and for those of `read_target`.
  UnitMap source_units(const Input& input, const SourceTokens& read, Unit unit) const;
  UnitMap target_units(std::string_view text, const SourceTokens& read, Unit unit) const;
};

}  // namespace regard
