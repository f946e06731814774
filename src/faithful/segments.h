#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "faithful/spans.h"
#include "faithful/word_list.h"

namespace regard {

// A line's sentences, without the white space, block tags and line breaks between them. `spans` are
// the line's, and no sentence ends inside one.
std::vector<std::string_view> find_sentences(std::string_view line, std::span<const Span> spans,
                                             const WordList& words);

// A part of a line, with no white space at its ends.
struct Segment {
  std::string_view text;
  bool is_markup = false;  // which stays where it is
};

// All of a line but white space, in order: groups of up to `most_sentences`, and the markup around
// them. With 0, the line is one segment.
std::vector<Segment> split_line(std::string_view line, std::span<const Span> spans,
                                const WordList& words, int most_sentences);

}  // namespace regard
