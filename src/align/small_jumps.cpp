#include "align/small_jumps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "align/hmm/forward_backward.h"

namespace regard {

UnitAttention prefer_small_jumps(const UnitAttention& attention, int source_units) {
  if (attention.empty() || source_units == 0) return attention;
  Jumps jumps{.anywhere = 0.1F};
  for (int k = 0; k < Jumps::kWidths; ++k)
    jumps.near[k] = std::pow(1.F + std::abs(k - Jumps::kReach - 1), -1.5F);
  ForwardBackward hmm;
  hmm.reset(source_units, static_cast<int>(attention.size()));
  for (int j = 0; const AttentionRow& row : attention) {
    const std::span<float> emissions = hmm.emissions(j);
    std::ranges::copy(row.weights, emissions.begin() + row.start);
    const double elsewhere = 1 - std::accumulate(row.weights.begin(), row.weights.end(), 0.0);
    hmm.unlinked(j++) = static_cast<float>(0.02 + std::max(0.0, elsewhere) * 0.1);
  }
  hmm.run(std::vector<const Jumps*>(source_units + 1, &jumps));
  return hmm.posteriors();
}

}  // namespace regard
