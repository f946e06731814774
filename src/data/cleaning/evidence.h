#pragma once

#include <array>
#include <span>
#include <vector>

#include "align/hmm/count_row.h"
#include "align/links.h"
#include "data/cleaning/sentences.h"

namespace regard {

// Numbers that tell a translation from two sentences that are not one. The first is always 1.
using Evidence = std::array<float, 24>;

// What some pairs say of how words are translated, and of how sentences end.
class PairStatistics {
 public:
  // It takes the usual ratio of lengths from `pairs`, but counts none of them yet.
  PairStatistics(std::span<const NumberedPair> pairs, const WordIndex& index);

  // A weight of -1 takes the pair out again.
  void add(const NumberedPair& pair, const Links& links, double weight);
  // It is only fair to sentences whose pairs are not being counted.
  Evidence weigh(const NumberedSentence& source, const NumberedSentence& target) const;

 private:
  struct Side {
    std::vector<double> stems, explained;  // by stem: all uses, and those that links account for
    std::vector<double> words, endings;    // by word: all uses, and those that end a sentence
    double size = 0;
  };

  BySide<std::vector<double>> word_odds(const BySide<const NumberedSentence*>& pair) const;

  std::vector<CountRow> links_;  // between stems
  BySide<Side> sides_;
  // Between last marks. kNoMark stands for a last word or number.
  std::vector<CountRow> last_marks_;
  BySide<std::vector<double>> last_mark_totals_;
  double pairs_ = 0;
  double length_ratio_ = 1;
};

}  // namespace regard
