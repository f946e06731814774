#include "search/batching.h"

#include "nn/sequences.h"

namespace regard {

std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int most_items) {
  constexpr int kMostTokensInBatch = 4096;
  std::vector<std::vector<int>> batches;
  int tokens = 0;
  for (const int i : longest_first(lengths)) {
    if (lengths[i] == 0) break;
    if (batches.empty() || std::ssize(batches.back()) == most_items ||
        tokens + lengths[i] > kMostTokensInBatch) {
      batches.emplace_back();
      tokens = 0;
    }
    batches.back().push_back(i);
    tokens += lengths[i];
  }
  return batches;
}

}  // namespace regard
