#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "faithful/characters.h"
#include "faithful/sorted_table.h"

namespace regard {

constexpr int kShortestStem = 4;  // in letters

struct KnownWord {
  std::string_view key;        // in lower case
  std::string_view form;       // as it is mostly written inside a sentence
  bool has_two_cases = false;  // like "may" and "May"
  bool passes = false;         // it is rare, and the other side had it as it is
  bool is_abbreviation = false;
  bool is_rare = false;          // too rare for a network to learn
  std::string_view translation;  // if the pairs mostly link it to one word

  // For a WordList's table.
  std::string line() const;
};

// The words of one side of the training pairs.
class WordList {
 public:
  WordList() = default;
  // `language` is a code, or empty.
  WordList(SortedTable table, std::string language)
      : table_(std::move(table)), language_(std::move(language)) {}

  const SortedTable& table() const { return table_; }
  const std::string& language() const { return language_; }
  bool empty() const { return table_.size() == 0; }
  KnownWord at(size_t row) const;

  std::string key_of(std::string_view word) const;
  std::optional<KnownWord> find(std::string_view key) const;

  // Another word from which subwords might work this one out: one that differs only in its ending,
  // or the last part of a compound. They share at least `stem` letters.
  std::optional<KnownWord> find_relative(std::string_view key, int stem) const;

 private:
  SortedTable table_;
  std::string language_;
};

}  // namespace regard
