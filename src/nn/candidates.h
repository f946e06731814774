#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace regard {

// The tokens that a softmax is narrowed to: a sentence's shortlist, or a batch's sample.
struct Candidates {
  // The token's column in the subset. Copy-only tokens follow the last; other unlisted ones get -1.
  int32_t column_of(int32_t token, int vocabulary) const {
    const auto place = std::ranges::lower_bound(tokens, token);
    const auto column = static_cast<int32_t>(place - tokens.begin());
    if (place != tokens.end() && *place == token) return column;
    return token >= vocabulary ? column + token - vocabulary : -1;
  }

  std::vector<int32_t> columns_of(std::span<const int32_t> some, int vocabulary) const {
    std::vector<int32_t> columns(some.size());
    std::ranges::transform(some, columns.begin(),
                           [&](int32_t token) { return column_of(token, vocabulary); });
    return columns;
  }

  std::vector<int32_t> tokens;  // sorted
  std::vector<double> offsets;  // added to their logits; may be empty
};

}  // namespace regard
