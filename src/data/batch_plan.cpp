#include "data/batch_plan.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/fail.h"

namespace regard {

BatchPlan::BatchPlan(const Corpus& corpus, const Shape& shape)
    : corpus_(&corpus), shape_(shape), counts_((corpus.size() + shape.shard - 1) / shape.shard) {
  if (corpus.size() > std::numeric_limits<int32_t>::max()) {
    refuse("{} pairs are too many; train on fewer than 2^31", corpus.size());
  }
  for (size_t shard = 0; shard < counts_.size(); ++shard) {
    const size_t count = shape.tokens > 0
                             ? plan(shard, Random(0)).size()
                             : (pairs_of(shard).size() + shape.pairs - 1) / shape.pairs;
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
    batches_ = plan(*shard, random);
    planned_ = name;
  }
  return batches_[place];
}

std::vector<int32_t> BatchPlan::pairs_of(size_t shard) const {
  std::vector<int32_t> pairs;
  for (size_t first = shard * shape_.block; first < corpus_->size();
       first += counts_.size() * shape_.block) {
    const size_t end = std::min(first + shape_.block, corpus_->size());
    for (size_t i = first; i < end; ++i) pairs.push_back(static_cast<int32_t>(i));
  }
  return pairs;
}

std::vector<std::vector<int32_t>> BatchPlan::plan(size_t shard, Random random) const {
  return shape_.tokens > 0
             ? plan_batches_of_tokens(*corpus_, shape_.tokens, random, pairs_of(shard))
             : plan_batches(*corpus_, shape_.pairs, shape_.pool, random, pairs_of(shard));
}

}  // namespace regard
