#include "data/shortlist_learning.h"

#include <algorithm>
#include <numeric>

namespace regard {
namespace {

constexpr int kSmallestVocabulary = 1000;
constexpr size_t kCommon = 256;
constexpr size_t kPartners = 32;
constexpr double kLeastCoverage = 0.95;
// Enough of a token's pairs to know its partners by, and a bound on time and memory.
constexpr size_t kMostPairs = 1000;

// The `count` highest, the lower token first on a tie.
template <class Score>
void keep_best(std::vector<Token>& tokens, size_t count, const Score& score) {
  count = std::min(count, tokens.size());
  std::partial_sort(
      tokens.begin(), tokens.begin() + static_cast<ptrdiff_t>(count), tokens.end(),
      [&](Token a, Token b) { return std::pair(score(a), b) > std::pair(score(b), a); });
  tokens.resize(count);
}

// Takes from the two by turns, without repeats.
std::vector<Token> merged(std::span<const Token> a, std::span<const Token> b) {
  std::vector<Token> both;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    for (const std::span<const Token> list : {a, b}) {
      if (i < list.size() && list[i] != kEos && std::ranges::count(both, list[i]) == 0) {
        both.push_back(list[i]);
      }
    }
  }
  return both;
}

// For each source token, pairs that hold it, spread over the whole corpus.
std::vector<std::vector<uint32_t>> pairs_by_token(const Corpus& corpus,
                                                  std::span<const size_t> counts) {
  std::vector<std::vector<uint32_t>> pairs(counts.size());
  std::vector<size_t> met(counts.size());
  for (size_t i = 0; i < corpus.size(); ++i) {
    for (const Token token : corpus.source[i]) {
      if (token >= std::ssize(counts)) continue;
      if (met[token]++ * kMostPairs % counts[token] < kMostPairs) pairs[token].push_back(i);
    }
  }
  return pairs;
}

std::vector<size_t> count_tokens(const Sentences& sentences, int size) {
  std::vector<size_t> counts(size);
  for (size_t i = 0; i < sentences.size(); ++i) {
    for (const Token token : sentences[i]) {
      if (token < size) ++counts[token];
    }
  }
  return counts;
}

// The share of target tokens that are listed for their pair, or could be copied.
double coverage(const Shortlist& list, const Corpus& corpus) {
  double listed = 0;
  double all = 0;
  for (size_t i = 0; i < corpus.size(); i += corpus.size() / kMostPairs + 1) {
    const Example pair = corpus[i];
    std::vector<Token> tokens(pair.copies.begin(), pair.copies.end());
    list.add_candidates(tokens, pair.source);
    std::ranges::sort(tokens);
    for (const Token token : pair.target)
      listed += std::ranges::binary_search(tokens, token) ? 1 : 0;
    all += static_cast<double>(pair.target.size());
  }
  return listed / all;
}

}  // namespace

// A partner's score is how often it comes with the token, times the share of its own occurrences
// that this accounts for. So both a usual translation and a rare one that has no other source rank
// above a word that is merely frequent.
Shortlist learn_shortlist(const Corpus& corpus, int source_size, int target_size,
                          const Shortlist& earlier) {
  if (target_size < kSmallestVocabulary) return {};
  const std::vector<size_t> source_counts = count_tokens(corpus.source, source_size);
  const std::vector<size_t> target_counts = count_tokens(corpus.target, target_size);
  std::vector<Token> commonest(target_size);
  std::iota(commonest.begin(), commonest.end(), 0);
  keep_best(commonest, kCommon, [&](Token token) { return target_counts[token]; });
  Shortlist list{.common = merged(commonest, earlier.common), .width = kPartners};
  list.common.resize(std::min(list.common.size(), 2 * kCommon));
  std::vector<bool> is_common(target_size);
  for (const Token token : list.common) is_common[token] = true;

  std::vector<double> together(target_size);
  for (size_t token = 0;
       const std::vector<uint32_t>& pairs : pairs_by_token(corpus, source_counts)) {
    std::vector<Token> met;
    for (const uint32_t pair : pairs) {
      for (const Token other : corpus.target[pair]) {
        if (other < target_size && !is_common[other] && together[other]++ == 0)
          met.push_back(other);
      }
    }
    std::vector<Token> best = met;
    keep_best(best, kPartners, [&](Token other) {
      return together[other] * together[other] / static_cast<double>(target_counts[other]);
    });
    for (const Token other : met) together[other] = 0;
    best = merged(best, earlier.partners_of(token++));
    best.resize(kPartners, kEos);
    list.partners.insert(list.partners.end(), best.begin(), best.end());
  }
  return coverage(list, corpus) >= kLeastCoverage ? list : Shortlist{};
}

}  // namespace regard
