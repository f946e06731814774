#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace regard {

// The tokens that a softmax is narrowed to: a sentence's shortlist, or a batch's sample.
struct Candidates {
  // From one token or more, in any order and with repeats. Sorting took a tenth of a greedy search.
  static Candidates of(std::span<const int32_t> tokens) {
    constexpr int kBits = 64;
    std::vector<uint64_t> present(std::ranges::max(tokens) / kBits + 1);
    for (const int32_t token : tokens) present[token / kBits] |= uint64_t{1} << token % kBits;
    Candidates found;
    found.tokens.reserve(tokens.size());
    for (int32_t first = 0; uint64_t bits : present) {
      for (; bits != 0; bits &= bits - 1) found.tokens.push_back(first + std::countr_zero(bits));
      first += kBits;
    }
    return found;
  }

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
