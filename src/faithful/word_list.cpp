#include "faithful/word_list.h"

#include <fmt/format.h>

#include "base/ascii.h"
#include "base/unicode.h"

namespace regard {

std::string KnownWord::line() const {
  return fmt::format("{}\t{:c}{}{}{}\n", key,
                     '0' + (has_two_cases ? 1 : 0) + (passes ? 2 : 0) + (is_abbreviation ? 4 : 0) +
                         (is_rare ? 8 : 0),
                     form == key ? "" : form, translation.empty() ? "" : "\t", translation);
}

KnownWord WordList::at(size_t row) const {
  const auto [key, value] = table_[row];
  const int flags = value.empty() ? 0 : value.front();
  const size_t tab = std::min(value.find('\t'), value.size());
  return {key,
          tab > 1 ? value.substr(1, tab - 1) : key,
          (flags & 1) != 0,
          (flags & 2) != 0,
          (flags & 4) != 0,
          (flags & 8) != 0,
          value.substr(std::min(tab + 1, value.size()))};
}

std::string WordList::key_of(std::string_view word) const {
  const bool is_simple =
      std::ranges::all_of(word, [](unsigned char c) { return c < 0x80 && c != 'I'; });
  return is_simple ? ascii_lower(word) : to_case(word, LetterCase::lower, language_);
}

std::optional<KnownWord> WordList::find(std::string_view key) const {
  const size_t row = table_.lower_bound(key);
  if (row == table_.size() || table_[row].key != key) return std::nullopt;
  return at(row);
}

std::optional<KnownWord> WordList::find_relative(std::string_view key, int stem) const {
  constexpr int kLongestEnding = 3, kLongestWord = 60;
  constexpr size_t kMostTried = 30;
  const std::vector<std::string_view> letters = split_characters(key);
  const int length = static_cast<int>(letters.size());
  if (length < stem || length > kLongestWord) return std::nullopt;
  const auto first = [&](int count) {
    return std::string_view(key.begin(), letters[count - 1].end());
  };

  // A longer word can spare a longer ending.
  const int ending = std::max(kLongestEnding, length / 3);
  const int shared = std::max(stem, length - ending);
  const size_t start = table_.lower_bound(first(shared));
  for (size_t row = start; row < std::min(table_.size(), start + kMostTried); ++row) {
    const KnownWord word = at(row);
    if (!word.key.starts_with(first(shared))) break;
    if (word.key != key && !word.passes && count_characters(word.key) <= length + kLongestEnding)
      return word;
  }
  for (int head = 2; head + stem <= length; ++head) {
    const std::optional<KnownWord> tail = find(key.substr(first(head).size()));
    // Two letters may be a prefix, and one may link the parts.
    const bool has_head =
        head == 2 ? length >= stem + 4 : find(first(head)) || (head > 3 && find(first(head - 1)));
    if (tail && !tail->passes && has_head) return tail;
  }
  return std::nullopt;
}

}  // namespace regard
