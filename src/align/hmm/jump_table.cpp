#include "align/hmm/jump_table.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace regard {

JumpTable::JumpTable(const std::vector<int64_t>& frequencies)
    : rows_of_words_(frequencies.size(), kRows - 1), rows_(kRows, Jumps::first_guess()) {
  std::vector<int32_t> order(frequencies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int32_t word) { return frequencies[word]; });
  order.resize(std::min<size_t>(order.size(), kRows - 2));
  for (uint8_t row = kStartRow; const int32_t word : order) rows_of_words_[word] = ++row;
}

void JumpTable::estimate(const Counts& counts) {
  constexpr float kSharedWeight = 300;  // in jumps
  Jumps shared = Jumps::first_guess();
  for (const Jumps& row : counts) shared.add(row);
  for (int row = 0; row < kRows; ++row) {
    rows_[row] = counts[row];
    rows_[row].add(shared, kSharedWeight / shared.total());
  }
}

}  // namespace regard
