#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regard/results.h"

// A document's segment has a numbered code for each piece of its markup, whatever the format:
//   <g1>an element</g1>
//   <x2/> stands for a word, as a variable or some code does
//   <m3/> is a mark that is no part of the sentence, such as a footnote's or a picture
//   <n4/> is a line break inside a sentence, and has a space before it
namespace regard {

struct InlineCode {
  enum class Kind { opening, closing, word, mark, line_break };

  Kind kind = Kind::mark;
  int number = 0;

  std::string text() const;
  auto operator<=>(const InlineCode&) const = default;
};

// A segment's text, with its codes taken out.
struct StrippedText {
  struct Place {
    InlineCode code;
    size_t at = 0;           // in the text
    bool is_spaced = false;  // it had a space on each side, of which the text keeps one
  };

  std::string text;
  std::vector<Place> codes;
};

// The codes of a segment, in order, each as a view of it.
std::vector<std::pair<InlineCode, std::string_view>> find_codes(std::string_view segment);

StrippedText strip_codes(std::string_view segment, bool leaves_words = false);

// What an element can begin or end at: a word, a protected span, or any other character.
std::vector<std::string_view> split_slots(std::string_view text);

// Puts the source's codes around the words of its translation. `attention` has a row for each of
// the target's slots, over the source's; any may be empty or missing. Whatever it is, each code
// comes once, nested as in the source.
std::string place_codes(const StrippedText& source, std::string_view translation,
                        std::span<const AttentionRow> attention);

// The translation if it has the segment's codes, once each and well nested. Otherwise they are put
// in afresh, by their places.
std::string with_codes_of(std::string_view segment, std::string_view translation);

}  // namespace regard
