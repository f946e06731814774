#include "data/batch_plan.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/fail.h"

namespace regard {
namespace {

// Removes the first `count` items, or all if there are fewer.
std::span<int32_t> take(std::span<int32_t>& items, size_t count) {
  const std::span<int32_t> first = items.first(std::min(count, items.size()));
  items = items.subspan(first.size());
  return first;
}

// How many of the first `pairs` fit in so many target tokens, and at least one.
size_t pairs_that_fit(const Corpus& corpus, std::span<const int32_t> pairs, int64_t tokens) {
  size_t count = 0;
  for (; count < pairs.size(); ++count) {
    tokens -= std::ssize(corpus.target[pairs[count]]) + 1;
    if (tokens < 0) break;
  }
  return std::max<size_t>(count, 1);
}

}  // namespace

BatchPlan::BatchPlan(const Corpus& corpus, const Shape& shape)
    : corpus_(&corpus), shape_(shape), counts_((corpus.size() + shape.shard - 1) / shape.shard) {
  if (corpus.size() > std::numeric_limits<int32_t>::max()) {
    refuse("{} pairs are too many; train on fewer than 2^31", corpus.size());
  }
  for (size_t shard = 0; shard < counts_.size(); ++shard) {
    const size_t count = shape.tokens > 0
                             ? plan_batches(corpus, shape, Random(0), pairs_of(shard, 0.5)).size()
                             : (pairs_of(shard, 0.5).size() + shape.pairs - 1) / shape.pairs;
    steps_ += counts_[shard] = static_cast<int>(count);
  }
}

std::span<const int32_t> BatchPlan::batch(Random epoch, int place) {
  std::vector<size_t> order(counts_.size());
  std::iota(order.begin(), order.end(), 0);
  epoch.at("shards").shuffle(std::span(order));
  auto shard = order.begin();
  while (place >= counts_[*shard]) place -= counts_[*shard++];

  const Random random = counts_.size() > 1 ? epoch.at(*shard) : epoch;
  if (const uint64_t name = Random(random).bits(); batches_.empty() || name != planned_) {
    batches_ = {};  // first, so that the two plans do not add up
    batches_ =
        plan_batches(*corpus_, shape_, random, pairs_of(*shard, random.at("phase").uniform()));
    planned_ = name;
  }
  return batches_[place % batches_.size()];  // with weights, an epoch may be a few pairs short
}

std::vector<int32_t> BatchPlan::pairs_of(size_t shard, double phase) const {
  std::vector<int32_t> pairs;
  double due = phase;
  for (size_t first = shard * shape_.block; first < corpus_->size();
       first += counts_.size() * shape_.block) {
    const size_t end = std::min(first + shape_.block, corpus_->size());
    for (size_t i = first; i < end; ++i) {
      due += corpus_->part_of(i).label.weight;
      pairs.resize(static_cast<size_t>(due), static_cast<int32_t>(i));
    }
  }
  if (pairs.empty()) pairs.push_back(static_cast<int32_t>(shard * shape_.block));
  return pairs;
}

std::vector<std::vector<int32_t>> plan_batches(const Corpus& corpus, const BatchPlan::Shape& shape,
                                               Random random, std::vector<int32_t> pairs) {
  const bool by_tokens = shape.tokens > 0;
  if (!by_tokens && shape.pairs < 1)
    refuse("--batch-size is {}; it must be at least 1", shape.pairs);
  if (shape.pool < 0) refuse("a pool of {} batches is impossible; use 0 for all", shape.pool);
  const size_t pool_size =
      by_tokens || shape.pool == 0 ? pairs.size() : static_cast<size_t>(shape.pool) * shape.pairs;
  const auto lengths = [&corpus](int32_t i) {
    return std::pair(corpus.target[i].size(), corpus.source[i].size());
  };

  random.shuffle(std::span(pairs));
  std::vector<std::vector<int32_t>> batches;
  for (std::span<int32_t> rest = pairs; !rest.empty();) {
    std::span<int32_t> pool = take(rest, pool_size);
    // Only a stable sort orders ties alike in every standard library.
    std::ranges::stable_sort(pool, {}, lengths);
    while (!pool.empty()) {
      const auto batch =
          take(pool, by_tokens ? pairs_that_fit(corpus, pool, shape.tokens) : shape.pairs);
      batches.emplace_back(batch.begin(), batch.end());
    }
  }
  random.shuffle(std::span(batches));
  return batches;
}

}  // namespace regard
