#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace regard {

constexpr size_t ngram_count(size_t length, size_t order) {
  return length < order ? 0 : length - order + 1;
}

// Gives each distinct word a symbol, so that words can be matched just as characters are.
class WordSymbols {
 public:
  std::u32string spell(std::span<const std::u32string_view> words);

 private:
  std::unordered_map<std::u32string, char32_t> symbols_;
};

// The n-grams of one hypothesis, of every order up to a limit, ready to be found in references.
class Ngrams {
 public:
  Ngrams(std::u32string_view hypothesis, size_t max_order);

  // For each order from 1, how many of the hypothesis's n-grams are matched. Each counts no more
  // often than it occurs in any one reference.
  std::vector<size_t> clipped_matches(std::span<const std::u32string> references) const;

 private:
  // The n-grams form a trie: each is a shorter one and one more symbol. So nothing is copied, and
  // a search ends at the first symbol that does not match.
  using Id = uint32_t;
  static constexpr Id kEmpty = 0;  // the n-gram of no symbols, which extends no other

  struct Ngram {
    Id prefix = kEmpty;
    char32_t last = 0;
    uint32_t order = 0;
    uint32_t count = 0;
  };

  // Where `table_` holds this n-gram, or else the free slot for it.
  size_t slot_of(Id prefix, char32_t last) const;

  size_t max_order_;
  std::vector<Ngram> ngrams_;  // by Id
  std::vector<Id> table_;      // open addressing; a power of two in size, and at most half full
};

}  // namespace regard
