#pragma once

#include "align/alignment.h"

namespace regard {

enum class Combination {
  geometric_mean,
  mean,
  intersection,
  grow_diagonal,
  grow_diagonal_final,
  either
};

constexpr bool takes_mean(Combination how) { return how <= Combination::mean; }

// One alignment from the attention of two models. `backward` is that of a model from target to
// source. `least` is the weight that a link needs: as a mean of the two, or else in its own
// direction.
Links combine_links(const UnitAttention& forward, const UnitAttention& backward, Combination how,
                    double least);

}  // namespace regard
