#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tokenize/tokenizer.h"

namespace regard {

// Subword tokens: a SentencePiece model, with its ids mapped so that our marks come first.
// SentencePiece writes a space as this character.
constexpr std::string_view kSpaceSymbol = "\u2581";

// Null if `bytes` are not a SentencePiece model that is safe to use.
std::unique_ptr<Tokenizer> parse_subwords(std::string_view bytes);

// The text as SentencePiece must be given it, to learn from and to encode alike.
std::string to_sentencepiece_text(std::string_view text);

// SentencePiece trusts its models: it follows the table of a normaliser without looking at its
// bounds, and keeps matches in arrays of a fixed size. This reads a model's bytes before it does,
// and tells whether it will stay within them, and within the limits on pieces.
bool is_safe_sentencepiece_model(std::string_view bytes);

}  // namespace regard
