#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "align/hmm/bitext.h"

namespace regard {

// One side of a pair, as numbers of a WordIndex.
struct NumberedSentence {
  struct Word {
    int32_t spelling = 0, word = 0, stem = 0;
    bool has_letters = false, is_mark = false, is_capitalised = false;
    bool is_shared = false;  // with the other side, as names and placeholders are
  };

  std::vector<Word> words;  // marks too; of a very long text, only the first few hundred
  Word last;
  int length = 0;  // as reading_length() has it

  // `text` is not blank.
  static NumberedSentence of(std::string_view text, Bitext& bitext);
};

struct NumberedPair {
  size_t row = 0;  // in its corpus
  BySide<NumberedSentence> sides;

  static NumberedPair of(size_t row, const BySide<std::string_view>& texts, Bitext& bitext);
};

}  // namespace regard
