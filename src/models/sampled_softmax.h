#pragma once

#include <span>

#include "base/random.h"
#include "models/example.h"
#include "nn/candidates.h"
#include "ops/vocab_subset.h"

namespace regard {

// Trains on a part of the vocabulary at a time, after Jean et al. (2015), section 3.1.
//
// The batch's own tokens and the commonest others count in full. The rest are sampled evenly, and
// each sample stands for all that it was drawn from, so the softmax's sum is estimated without
// bias.
struct SampledSoftmax {
  // Takes `size` tokens, or more if the batch leaves too few for the sample.
  void draw(std::span<const Example> batch, int vocabulary, int size, Random random);

  Candidates candidates;
  VocabSubset layer;
};

}  // namespace regard
