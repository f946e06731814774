#include "metrics/evaluation/by_length.h"

#include <algorithm>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {

std::vector<Statistics> LengthBucket::select(std::span<const Statistics> corpus) const {
  std::vector<Statistics> selected;
  selected.reserve(sentences.size());
  for (const size_t sentence : sentences) selected.push_back(corpus[sentence]);
  return selected;
}

std::vector<LengthBucket> bucket_by_length(std::span<const std::string> sources, size_t step) {
  std::vector<size_t> lengths(sources.size());
  std::ranges::transform(sources, lengths.begin(),
                         [](const std::string& source) { return split_words(source).size(); });
  return bucket_by_length(lengths, step);
}

std::vector<LengthBucket> bucket_by_length(std::span<const size_t> lengths, size_t step) {
  if (step == 0) fail("a length bucket must be at least one word wide");
  std::vector<LengthBucket> buckets;
  for (size_t sentence = 0; sentence < lengths.size(); ++sentence) {
    const size_t words = lengths[sentence];
    const size_t index = words == 0 ? 0 : (words - 1) / step;
    while (buckets.size() <= index) {
      const size_t below = buckets.size() * step;
      buckets.push_back({.min_words = below + 1, .max_words = below + step});
    }
    LengthBucket& bucket = buckets[index];
    bucket.min_words = std::min(bucket.min_words, words);
    bucket.sentences.push_back(sentence);
  }
  std::erase_if(buckets, [](const LengthBucket& bucket) { return bucket.sentences.empty(); });
  return buckets;
}

}  // namespace regard
