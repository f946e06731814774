#pragma once

#include <span>
#include <vector>

#include "align/alignment.h"

namespace regard {

// The weight that a link needs in one direction, as chosen on the Hansards' trial sentences.
constexpr double kPosteriorThreshold = 0.35;

// Refuses an offset that the posterior cannot have.
void check_posterior_offset(AlignmentOffset offset);

// Attention is computed before a token is written, so it is a prior over where that token comes
// from. This gives the posterior, for each example's target tokens:
//
//   p(s | y_t)  is proportional to  a_t(s) * p(y_t | attention on s alone)
//
// Only the positions with the most attention are tried, and the others get 0. No source or target
// may be empty.
std::vector<std::vector<AttentionRow>> posterior_attention(Backend& backend, const Network& network,
                                                           std::span<const Example> examples);

}  // namespace regard
