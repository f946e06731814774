#pragma once

#include <span>
#include <string>
#include <vector>

#include "tokenize/tokenizer.h"

namespace regard {

// A token as a figure shows it. Both are valid UTF-8.
struct ShownToken {
  std::string text;   // its part of the sentence, with any space before it
  std::string label;  // for an axis: never blank, and with a hyphen if it goes on with a word
};

// The first `text_tokens` of the pieces spell a text, and the rest are tags or marks.
std::vector<ShownToken> show_tokens(const Tokenizer& tokenizer, std::span<const std::string> pieces,
                                    size_t text_tokens);

// With a stand-in for each character that would be invisible, or that a terminal would obey.
std::string made_visible(std::string_view text);

// The cells of a terminal that a character takes: 0 for an accent, and 2 for Chinese.
int cells_of(std::string_view character);

}  // namespace regard
