#include "search/alignment.h"

#include <algorithm>

namespace regard {

int offset_for(const Network& network, AlignmentOffset choice) {
  if (choice == AlignmentOffset::automatic) return network.alignment_offset();
  return choice == AlignmentOffset::next_step ? 1 : 0;
}

AttentionRow mean_attention(std::span<const AttentionRow* const> rows) {
  AttentionRow mean{rows.front()->start};
  for (const AttentionRow* row : rows) mean.start = std::min(mean.start, row->start);
  for (const AttentionRow* row : rows) {
    const size_t shift = row->start - mean.start;
    mean.weights.resize(std::max(mean.weights.size(), shift + row->weights.size()));
    for (size_t i = 0; i < row->weights.size(); ++i) {
      mean.weights[shift + i] += row->weights[i] / static_cast<double>(rows.size());
    }
  }
  return mean;
}

int aligned_position(const AttentionRow& row, int source_tokens) {
  const auto words = std::min<ptrdiff_t>(std::ssize(row.weights), source_tokens - row.start);
  if (words <= 0) return source_tokens - 1;
  const auto first = row.weights.begin();
  return row.start + static_cast<int>(std::max_element(first, first + words) - first);
}

}  // namespace regard
