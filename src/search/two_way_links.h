#pragma once

#include "search/alignment.h"

namespace regard {

enum class Combination { mean, intersection, grow_diagonal, grow_diagonal_final, either };

// One alignment from the attention of two models. `backward` is that of a model from target to
// source. `least` is the weight that a link needs: as the mean of the two, or else in its own
// direction.
Links combine_links(const UnitAttention& forward, const UnitAttention& backward, Combination how,
                    double least);

}  // namespace regard
