#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/hmm/hmm_aligner.h"
#include "data/corpus.h"

namespace regard {

// Links for --guide-attention. It learns them between the model's own tokens, so a name's pieces
// are linked one to one, and a script needs no spaces. It aligns each batch as it comes: a corpus
// may be of any size, and a pair that noise has changed is guided like any other.
class AttentionGuide {
 public:
  // `workers` may be null, and must outlive it.
  AttentionGuide(const Corpus& corpus, const Codec& codec, const Workers* workers);
  AttentionGuide(const AttentionGuide&) = delete;
  AttentionGuide& operator=(const AttentionGuide&) = delete;

  // The links last until the next call.
  void add_links(std::span<Example> batch);

 private:
  BySide<std::vector<int32_t>> numbers_of(const Example& pair) const;
  const Bitext& take_sample(const Corpus& corpus);
  void link_stand_ins(Links& links, const Example& pair) const;
  std::vector<int32_t> spread_over_words(const Links& links, std::span<const Token> target) const;

  Bitext sample_;
  Token first_stand_in_;
  BySide<std::vector<int32_t>> numbers_;  // by token
  std::vector<bool> continues_word_;      // by target token
  HmmAligner aligner_;
  std::vector<std::vector<int32_t>> links_;
};

}  // namespace regard
