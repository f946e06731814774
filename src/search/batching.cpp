#include "search/batching.h"

#include <algorithm>

#include "nn/sequences.h"

namespace regard {

std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int most_items,
                                                int most_tokens) {
  constexpr int kUsualLength = 13;  // tokens; longer items make a smaller batch
  std::vector<std::vector<int>> batches;
  int tokens = 0;
  for (const int i : longest_first(lengths)) {
    if (lengths[i] == 0) break;
    const int items = batches.empty() ? most_items : static_cast<int>(batches.back().size());
    const int room =
        2 * items < most_items ? most_tokens : std::min(most_tokens, most_items * kUsualLength);
    if (items == most_items || tokens + lengths[i] > room) {
      batches.emplace_back();
      tokens = 0;
    }
    batches.back().push_back(i);
    tokens += lengths[i];
  }
  return batches;
}

}  // namespace regard
