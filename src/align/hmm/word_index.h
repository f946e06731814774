#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_map.h"

namespace regard {

// Numbers the words of both languages together, so that like spellings can be told. A *spelling*
// is as the text has it, such as "Étages,". Its *word* is "étages", and its *stem* is "etag".
class WordIndex {
 public:
  int32_t add(std::string_view spelling);

  std::string_view text_of(int32_t spelling) const { return texts_[spelling]; }
  int32_t word_of(int32_t spelling) const { return words_of_spellings_[spelling]; }
  int32_t stem_of(int32_t word) const { return stems_of_words_[word]; }
  int32_t words() const { return static_cast<int32_t>(words_.size()); }
  int32_t stems() const { return static_cast<int32_t>(stems_.size()); }

 private:
  TextMap<int32_t> spellings_, words_, stems_;
  std::vector<std::string_view> texts_;
  std::vector<int32_t> words_of_spellings_, stems_of_words_;
};

}  // namespace regard
