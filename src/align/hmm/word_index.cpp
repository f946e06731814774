#include "align/hmm/word_index.h"

#include <algorithm>
#include <string>

#include "base/unicode.h"

namespace regard {
namespace {

// The first letters, without their accents.
std::string stem_text(std::string_view word) {
  constexpr size_t kStemLetters = 4;
  const std::string decomposed = to_nfd(word);
  std::vector<std::string_view> letters = split_letters(decomposed);
  letters.resize(std::min(letters.size(), kStemLetters));
  std::string stem;
  for (const std::string_view letter : letters) stem += split_characters(letter).front();
  return stem;
}

}  // namespace

int32_t WordIndex::add(std::string_view spelling) {
  if (const auto known = spellings_.find(spelling); known != spellings_.end()) return known->second;
  const auto [word, is_new] =
      words_.try_emplace(to_nfc(to_case(trim_punctuation(spelling), LetterCase::lower)), words());
  if (is_new)
    stems_of_words_.push_back(stems_.try_emplace(stem_text(word->first), stems()).first->second);
  const auto added = spellings_.emplace(spelling, static_cast<int32_t>(texts_.size())).first;
  texts_.emplace_back(added->first);
  words_of_spellings_.push_back(word->second);
  return added->second;
}

}  // namespace regard
