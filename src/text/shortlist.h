#pragma once

#include <span>
#include <vector>

#include "text/corpus.h"

namespace regard {

// The target tokens that a sentence is likely to need: the commonest, and those that go with its
// own tokens. Search can then leave out most of the output layer.
struct Shortlist {
  bool empty() const { return common.empty(); }
  // Appends them, in no order and with repeats.
  void add_candidates(std::vector<Token>& to, std::span<const Token> source) const;

  std::vector<Token> common;
  std::vector<Token> partners;  // [source vocabulary, width], best first, and then end marks
  size_t width = 0;
};

// Empty if the target vocabulary is too small to gain, or if the list would miss too much of these
// targets. What an `earlier` list knows is kept beside the new.
Shortlist learn_shortlist(const Corpus& corpus, int source_size, int target_size,
                          const Shortlist& earlier = {});

}  // namespace regard
