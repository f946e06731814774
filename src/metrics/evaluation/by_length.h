#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "metrics/metric.h"

namespace regard {

// The sentences whose sources have from `min_words` to `max_words` words.
struct LengthBucket {
  size_t min_words = 0;
  size_t max_words = 0;
  std::vector<size_t> sentences;

  // This bucket's share of a corpus's statistics.
  std::vector<Statistics> select(std::span<const Statistics> corpus) const;
};

// Buckets of 1 to `step` words, `step` + 1 to 2 `step`, and so on, without the empty ones. Blank
// sources fall in the first, which then starts at 0.
std::vector<LengthBucket> bucket_by_length(std::span<const std::string> sources, size_t step);
std::vector<LengthBucket> bucket_by_length(std::span<const size_t> lengths, size_t step);

}  // namespace regard
