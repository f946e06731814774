#pragma once

#include <cstdint>
#include <vector>

#include "align/hmm/bitext.h"
#include "align/hmm/count_row.h"
#include "align/hmm/forward_backward.h"

namespace regard {

// How often words are expected to be linked to each other, or to nothing.
struct WordCounts {
  explicit WordCounts(int32_t words)
      : linked(words), unlinked{std::vector<double>(words), std::vector<double>(words)} {}

  std::vector<CountRow> linked;  // by source word
  BySide<std::vector<double>> unlinked;
};

// t(f | e) and t(e | f), both from one table of counts c. A rare word leans on the counts C of its
// stem E, and a rare stem on how common the other word is:
//
//   t(f | e) = (c(e, f) + a(e) u(f | E)) / (c(e) + a(e))
//   u(f | E) = (C(E, F) p(f | F) + b(E) p(f)) / (C(E) + b(E))
//
// The counts are discounted, and a and b are a constant and what that took from them. A stem starts
// with one link to itself, so like spellings are favoured.
class WordTable {
 public:
  WordTable(const Bitext& bitext, WordCounts counts);

  // Resets both models for a pair of these words. Each is that of the side that it emits.
  void set_emissions(const BySide<std::vector<int32_t>>& words,
                     BySide<ForwardBackward>& hmms) const;

 private:
  struct Word {
    int32_t stem = 0;
    // When it is emitted: p(f | F), p(f), and ForwardBackward::unlinked.
    float share_of_stem = 0, share = 0, unlinked = 0;
    // When it emits: what multiplies c(e, f), C(E, F) p(f | F), and p(f).
    float own_weight = 0, stem_weight = 0, prior_weight = 0;
  };

  std::vector<CountRow> words_, stems_;
  BySide<std::vector<Word>> sides_;
};

}  // namespace regard
