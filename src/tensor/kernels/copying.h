#pragma once

#include "tensor/tensor.h"

namespace regard {

// The logit of a masked or padding column. It is finite, so that sums of logits never give NaN.
constexpr double kImpossible = -1e30;

// Gu et al. (2016), section 3.2: each source position competes in the softmax with the score
// x . key, and its probability goes to the token at that position.
struct CopyStep {
  Var x;               // [rows, k]
  Var keys;            // [source tokens, k]
  Tensor copies;       // [source tokens, 1] i32: the column that each position writes, or -1
  Tensor spans;        // [sentences, 2] i32: each sentence's first row in `keys`, and its length
  Tensor sentences;    // [rows, 1] i32
  int vocabulary = 0;  // later columns are tokens that only a copy can write

  Tensor probs;  // [rows, longest source]: scratch that `merge` leaves for `merge_backward`
};

// Calls visit(position, its row of the keys, its column) for each position that `row` can copy.
template <class Visit>
void each_copy(const CopyStep& step, int row, const Visit& visit) {
  const int first = step.spans.index(step.sentences.index(row), 0);
  const int length = step.spans.index(step.sentences.index(row), 1);
  for (int s = 0; s < length; ++s) {
    if (const int column = step.copies.index(first + s); column >= 0) visit(s, first + s, column);
  }
}

class CopyKernels {
 public:
  virtual ~CopyKernels() = default;

  // Takes logits whose first `vocabulary` columns are set. Each column becomes the logsumexp of its
  // own logit and the copy scores of its token, or kImpossible if it has neither.
  virtual void merge(Tensor logits, const CopyStep& step) = 0;
  // Turns the merged logits' gradient into that of the original `vocabulary` logits, and
  // adds to the gradients of x and the keys.
  virtual void merge_backward(Tensor dlogits, const CopyStep& step) = 0;
};

}  // namespace regard
