#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tokenize/tokenizer.h"

// Subword tokens: a SentencePiece model, with its ids mapped so that our marks come first.

namespace regard {

// SentencePiece writes a space as this character.
constexpr std::string_view kSpaceSymbol = "\u2581";

// Null if `bytes` are not a SentencePiece model that is safe to use.
std::unique_ptr<Tokenizer> parse_subwords(std::string_view bytes);

// The text as SentencePiece must be given it, to learn from and to encode alike.
std::string to_sentencepiece_text(std::string_view text);

}  // namespace regard
