#include "search/minimum_risk.h"

#include <algorithm>
#include <array>

#include "base/random.h"
#include "base/unicode.h"

namespace regard {
namespace {

constexpr size_t kChrfOrders = 6;

// For each order, the hashes of a text's n-grams, sorted. A text is read once for all its pairings.
using HashedNgrams = std::array<std::vector<uint64_t>, kChrfOrders>;

HashedNgrams hash_ngrams(std::string_view text) {
  std::vector<uint64_t> letters;
  for (const std::string_view word : split_words(text)) {
    for (const std::string_view letter : split_characters(word))
      letters.push_back(Random(0).at(letter).bits());
  }
  HashedNgrams ngrams;
  for (size_t start = 0; start < letters.size(); ++start) {
    uint64_t hash = 0;
    for (size_t order = 0; order < std::min(kChrfOrders, letters.size() - start); ++order) {
      hash = scramble(hash + letters[start + order]);
      ngrams[order].push_back(hash);
    }
  }
  for (std::vector<uint64_t>& order : ngrams) std::ranges::sort(order);
  return ngrams;
}

double count_shared(std::span<const uint64_t> a, std::span<const uint64_t> b) {
  int shared = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const uint64_t ours = a[i], theirs = b[j];
    shared += ours == theirs ? 1 : 0;
    i += ours <= theirs ? 1 : 0;
    j += theirs <= ours ? 1 : 0;
  }
  return shared;
}

// Of a against b, and of b against a.
std::array<double, 2> chrf_both_ways(const HashedNgrams& a, const HashedNgrams& b) {
  constexpr double kRecallWeight = 4;  // beta squared
  double of_a = 0, of_b = 0;
  size_t orders = 0;
  for (; orders < kChrfOrders && !a[orders].empty() && !b[orders].empty(); ++orders) {
    const double shared = count_shared(a[orders], b[orders]);
    of_a += shared / static_cast<double>(a[orders].size());
    of_b += shared / static_cast<double>(b[orders].size());
  }
  if (of_a == 0) return {};
  const double product = (1 + kRecallWeight) * of_a * of_b / static_cast<double>(orders);
  return {product / (kRecallWeight * of_a + of_b), product / (kRecallWeight * of_b + of_a)};
}

}  // namespace

std::vector<double> expected_chrf(std::span<const DrawnText> texts) {
  std::vector<HashedNgrams> ngrams;
  std::vector<double> means(texts.size());
  double draws = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    ngrams.push_back(hash_ngrams(texts[i].text));
    draws += texts[i].draws;
    for (size_t j = 0; j <= i; ++j) {
      const auto [ours, theirs] = chrf_both_ways(ngrams[i], ngrams[j]);
      means[i] += ours * texts[j].draws;
      if (j < i) means[j] += theirs * texts[i].draws;
    }
  }
  for (double& mean : means) mean /= draws;
  return means;
}

}  // namespace regard
