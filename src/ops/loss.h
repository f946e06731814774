#pragma once

#include "ops/vocab_subset.h"

namespace regard {

// Logits whose width depends on the batch are padded to a multiple of this, two SIMD vectors, so
// that a row is summed in the same order in any batch.
constexpr int kColumnStep = 32;

// What rows may copy from, as in CopyStep. With no keys, nothing is copied.
struct CopySource {
  Var keys;
  Tensor copies, spans, sentences;
  int longest = 0;
};

// softmax(W x + b), in which the source's positions may take part. `b` may be null.
struct Softmax {
  const Weight* w = nullptr;
  const Weight* b = nullptr;
  CopySource source;
};

// The cross-entropy against `targets`, as [rows, 2]: the negative log-likelihood, and the same with
// label smoothing.
//
// When recording, this is where gradients start: it adds those of gradient_scale times the summed
// smoothed loss to x, W, b and the keys.
Tensor softmax_loss(Context& cx, Var x, const Softmax& softmax, Tensor targets, CrossEntropy how);

// Consecutive rows that share a vocabulary subset, such as one sentence's shortlist.
struct SubsetRows {
  int rows = 0;
  const VocabSubset* layer = nullptr;
};

// The logits: a column for each token of the vocabulary, then any for copy-only tokens. If there
// are `parts`, their subsets, all of one width, replace W and b. It has no backward pass.
Tensor logits(Context& cx, Var x, Softmax softmax, std::span<const SubsetRows> parts = {});

}  // namespace regard
