#include "align/small_jumps.h"

#include <algorithm>

#include "align/hmm/forward_backward.h"

namespace regard {

UnitAttention prefer_small_jumps(const UnitAttention& attention, int source_units) {
  const auto [shorter, longer] = std::minmax<ptrdiff_t>({std::ssize(attention), source_units});
  if (shorter == 0 || longer > ForwardBackward::kMostWords) return attention;
  constexpr float kUnlinked = 0.03F;
  const Jumps jumps = Jumps::first_guess();
  ForwardBackward hmm;
  hmm.reset(source_units, static_cast<int>(attention.size()));
  for (int j = 0; const AttentionRow& row : attention) {
    std::ranges::copy(row.weights, hmm.emissions(j).begin() + row.start);
    hmm.unlinked(j++) = kUnlinked;
  }
  hmm.run(std::vector<const Jumps*>(source_units + 1, &jumps));
  return hmm.posteriors();
}

}  // namespace regard
