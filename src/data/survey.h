#pragma once

#include "base/unicode.h"
#include "data/text_corpus.h"

namespace regard {

// What one side of some pairs is like. A word is a run between white space.
struct SideSurvey {
  double words = 0;       // in a line, on average
  double characters = 0;  // likewise, spaces included
  int distinct_words = 0;
  double lone_words = 0;  // the share of running words that occur only once
  int alphabet = 0;
  int decomposed_alphabet = 0;
  LetterCase letter_case = LetterCase::mixed;  // also if there are no cased letters

  double word_length() const { return (characters + 1) / words - 1; }
};

// The measurable properties of training pairs, from which settings are chosen.
struct Survey {
  double pairs = 0;
  SideSurvey source, target;
  double tags = 0;  // in a line, on average
  // The share of the two alphabets' letters that mostly reappear in the target of their source.
  double copied_letters = 0;
  // The share of source words seen once that stand in their target as they are.
  double copied_rare_words = 0;
  // From -1 to 1: how alike the places are of the letters that occur once on each side of a pair.
  double same_order = 0;
  // How much better a source's first letter foretells the start of its target than its last does,
  // as a share of the pairs. It needs no letters in common.
  double same_start = 0;
  double same_length = 0;  // the correlation of the two sides' lengths
  // Whether some source has two targets for the same tags in two orders.
  bool tags_have_order = false;
};

// Looks at up to 50,000 pairs, evenly spaced. Those with a blank side do not count.
Survey survey_pairs(const TextCorpus& text);

}  // namespace regard
