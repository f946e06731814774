#pragma once

#include <string>
#include <vector>

#include "faithful/masker.h"
#include "tokenize/tokenizer.h"

namespace regard {

enum class MaskedSide {
  source,
  target,  // as it was given
  output,
};

// The masked text as this tokeniser is to read it. A subword holds the space before it, so that
// space moves past an opening tag, and a word is the same token with a tag and without.
std::string spaced_for(const Tokenizer& tokenizer, const MaskedText& masked, MaskedSide side);

// The way back: as many pieces, with each stand-in's text and with the capitals. An output's spans
// also get the spaces without which they would run into their neighbours.
std::vector<std::string> unmask(std::vector<std::string> pieces, const Tokenizer& tokenizer,
                                const MaskedText& masked, MaskedSide side);

}  // namespace regard
