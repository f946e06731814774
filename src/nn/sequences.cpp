#include "nn/sequences.h"

#include <algorithm>
#include <numeric>

namespace regard {

std::vector<Step> time_steps(std::span<const int> lengths) {
  std::vector<Step> steps;
  int rows = static_cast<int>(lengths.size());
  for (int t = 0, first_row = 0; t < lengths.front(); ++t, first_row += rows) {
    while (lengths[rows - 1] <= t) --rows;
    steps.push_back({t, first_row, rows});
  }
  return steps;
}

std::vector<int> longest_first(std::span<const int> lengths) {
  std::vector<int> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return lengths[a] > lengths[b]; });
  return order;
}

}  // namespace regard
