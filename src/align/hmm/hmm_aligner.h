#pragma once

#include <functional>
#include <span>

#include "align/alignment.h"
#include "align/hmm/bitext.h"
#include "align/hmm/jump_table.h"
#include "align/hmm/word_table.h"
#include "tensor/backend.h"

namespace regard {

// Learns links from pairs alone, with an HMM for each direction. The two are trained to agree
// (Liang, Taskar and Klein, 2006): a link is counted by the product of its two posteriors. Nothing
// is random, and sums are taken in one order, so the result is the same with any threads.
class HmmAligner {
 public:
  // For each word of a side, where its link goes in the other. What a row lacks of 1 is for none.
  using Posteriors = BySide<UnitAttention>;

  // `workers` may be null. Both must outlive it. `on_progress` is told how many pairs have been
  // gone over, and how many will have been.
  HmmAligner(const Bitext& bitext, const Workers* workers,
             const std::function<void(int64_t, int64_t)>& on_progress = {});

  // Calls use(i, its posteriors) for each pair that is not empty, on any thread. The pairs need not
  // be among those that it learnt from, but their words must have had numbers by then.
  void align(std::span<const Bitext::Pair> pairs,
             const std::function<void(size_t, Posteriors)>& use) const;

 private:
  struct Round;
  class PairPass;

  void learn(const Round& round, const std::function<void(size_t)>& on_pairs);

  const Bitext* bitext_;
  const Workers* workers_;
  WordTable words_;
  BySide<JumpTable> jumps_;  // by the side that the jumps are in
};

}  // namespace regard
