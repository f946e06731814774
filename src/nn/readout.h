#pragma once

#include <optional>

#include "nn/candidates.h"
#include "nn/layers.h"
#include "nn/sequences.h"
#include "ops/loss.h"

namespace regard {

struct ReadoutShape {
  int inputs = 0;
  Bias bias = Bias::yes;
  int copied_size = 0;  // of the source's states, if they may be copied from; otherwise 0
};

// Turns a decoder's output x into a distribution over the next token: softmax(W x + b).
//
// With copying (Gu et al., 2016, section 3.2), source position s joins that softmax with the score
// x . tanh(W_k hs_s), and its probability goes to the token that stands there.
class Readout {
 public:
  // If the decoder's embedding is tied, its table is W (Press and Wolf, 2017).
  Readout(const Scope& scope, const Embedding& embedding, const ReadoutShape& shape);

  int vocabulary() const { return w_->value.rows; }

  // The copy mechanism's keys, computed once for each source; absent without copying.
  Var keys(Context& cx, Var source_states) const;

  // Fills `layer` with the candidates' rows of W and b, padded to `width` with masked logits.
  void narrow(Context& cx, VocabSubset& layer, const Candidates& candidates, int width) const;

  // As softmax_loss and logits. Row r of x belongs to sentence sentences[r] of the memory. With a
  // VocabSubset, the targets and the memory's copy ids are columns of the subset.
  Tensor loss(Context& cx, Var x, const Memory& source, Tensor sentences, Tensor targets,
              CrossEntropy how, const VocabSubset* layer = nullptr) const;
  Tensor logits(Context& cx, Var x, const Memory& source, Tensor sentences,
                std::span<const SubsetRows> parts = {}) const;

 private:
  Softmax softmax(const Memory& source, Tensor sentences) const;

  const Weight* w_;
  const Weight* b_;
  std::optional<Linear> W_k;
};

}  // namespace regard
