#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "data/corpus.h"

namespace regard {

// Which pairs each update takes: a function of the seed, the epoch and the place in it.
//
// A large corpus is cut into blocks, and the blocks are dealt out into shards. An epoch takes the
// shards in a random order, and shuffles within each. So memory holds the plan of one shard, and a
// mapped corpus is read a few blocks at a time. A pair comes as often as its weight says.
class BatchPlan {
 public:
  struct Shape {
    int pairs = 0;
    int tokens = 0;  // in the place of pairs: of the targets with EOS, from one pool
    int pool = 0;    // batches that are sorted together; 0 for all
    size_t block = 1024;
    size_t shard = size_t{1} << 19;  // at most, in pairs
  };

  BatchPlan(const Corpus& corpus, const Shape& shape);

  int steps_per_epoch() const { return steps_; }
  // `epoch` is the same stream for every place in an epoch. The result lasts until the next call.
  std::span<const int32_t> batch(Random epoch, int place);

 private:
  // `phase`, from 0 to 1, decides which pairs the fractions of weights fall to.
  std::vector<int32_t> pairs_of(size_t shard, double phase) const;

  const Corpus* corpus_;
  Shape shape_;
  std::vector<int> counts_;  // each shard's batches
  int steps_ = 0;
  uint64_t planned_ = 0;  // names the stream that `batches_` came from
  std::vector<std::vector<int32_t>> batches_;
};

// One epoch's batches of these `pairs` of the corpus. The shuffled pairs are taken a pool at a time
// and sorted by target, then source length, shortest first; the batches cut from them are shuffled.
// Larger pools waste less on padding, and smaller ones mix better. The result depends on the
// arguments alone, so a resumed run can plan its epoch again. Every epoch has as many batches.
std::vector<std::vector<int32_t>> plan_batches(const Corpus& corpus, const BatchPlan::Shape& shape,
                                               Random random, std::vector<int32_t> pairs);

}  // namespace regard
