#pragma once

#include <array>
#include <vector>

#include "base/random.h"
#include "data/corpus.h"

namespace regard {

// Puts made-up letters into the stem that a word shares with its form (Anastasopoulos and Neubig,
// 2019). From a hundred pairs, a network would otherwise learn the words, and not what is done to
// them.
class MadeUpStems {
 public:
  // `corpus` must have copies.
  MadeUpStems(const Codec& codec, const Corpus& corpus);

  // Appends a variant of the pair, which depends on the arguments alone. One that is `stretched`
  // may be over twice as long as any word, which attention would otherwise lose its place in.
  void vary(const Example& pair, Random random, bool stretched, Corpus& varied) const;

 private:
  struct Letter {
    Token source = 0, target = 0;
  };
  enum class Kind { other, consonant, vowel };

  Kind kind_of(Token source) const;
  Letter draw_like(Letter letter, Random& random) const;
  std::vector<Letter> make_up(std::vector<Letter> stem, Random& random) const;
  void stretch(std::vector<Letter>& stem, Random& random) const;

  std::vector<Letter> letters_;  // of all the stems, end to end
  size_t longest_ = 0;
  std::vector<Kind> kinds_;         // by source token
  std::vector<Letter> consonants_;  // as often as they occur
  // For each vowel, those of the words that have it. Drawing from these keeps vowel harmony.
  std::vector<std::vector<Letter>> fellow_vowels_;
};

}  // namespace regard
