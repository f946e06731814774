#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/spans.h"

// What can be seen to be wrong with an output, with no model.
namespace regard {

// For each of `wanted`, one of `found` that is the same, or -1. None is taken twice.
std::vector<int> match_spans(std::span<const Span> wanted, std::span<const Span> found);

struct Repeat {
  std::string unit;  // in lower case
  int times = 2;
};

// Words and phrases that follow themselves at once, and letters that do so inside a word: two or
// three of them three times, or more of them twice. Numbers and punctuation may repeat.
std::vector<Repeat> find_repeats(std::string_view text);

// Whether some run of this many words is in two places.
bool has_phrase_twice(std::string_view text, int words);

}  // namespace regard
