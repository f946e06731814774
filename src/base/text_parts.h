#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "base/unicode.h"

namespace regard {

// From the start of `first` to the end of `last`, which are parts of one text.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  const char* start = first.data();
  return {start, static_cast<size_t>(last.data() - start) + last.size()};
}

// Without the white space around it.
inline std::string_view trimmed(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  return words.empty() ? std::string_view() : spanning(words.front(), words.back());
}

// With a space for each CR and LF.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

// As a table's cell is read: with one space for each LF or CRLF, and unless it `keeps_tabs`, each
// tab.
inline std::string as_cell(std::string_view text, bool keeps_tabs = true) {
  std::string line;
  for (const char c : text) {
    if (c == '\n' && line.ends_with('\r')) line.pop_back();
    line += c == '\n' || (c == '\t' && !keeps_tabs) ? ' ' : c;
  }
  return line;
}

// `list` has a space before and after each of its words.
inline bool is_listed(std::string_view list, std::string_view word) {
  return list.find(' ' + std::string(word) + ' ') != list.npos;
}

// Parses a count. The result is negative unless all of `digits` is one.
inline int as_count(std::string_view digits) {
  int count = -1;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  return result.ptr == digits.data() + digits.size() ? count : -1;
}

// The whole text as a finite number, whatever the locale.
std::optional<double> as_real(std::string_view text);

}  // namespace regard
