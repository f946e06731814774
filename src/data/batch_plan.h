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
// mapped corpus is read a few blocks at a time.
class BatchPlan {
 public:
  struct Shape {
    int pairs = 0;
    int tokens = 0;  // in the place of pairs
    int pool = 0;    // as in plan_batches
    size_t block = 1024;
    size_t shard = size_t{1} << 19;  // at most, in pairs
  };

  BatchPlan(const Corpus& corpus, const Shape& shape);

  int steps_per_epoch() const { return steps_; }
  // `epoch` is the same stream for every place in an epoch. The result lasts until the next call.
  std::span<const int32_t> batch(Random epoch, int place);

 private:
  std::vector<int32_t> pairs_of(size_t shard) const;
  std::vector<std::vector<int32_t>> plan(size_t shard, Random random) const;

  const Corpus* corpus_;
  Shape shape_;
  std::vector<int> counts_;  // each shard's batches
  int steps_ = 0;
  uint64_t planned_ = 0;  // names the stream that `batches_` came from
  std::vector<std::vector<int32_t>> batches_;
};

// Each takes these `pairs` of the corpus, or with none all of them.
// One epoch's batches, as indices into the corpus. The shuffled pairs are taken `pool_batches`
// batches at a time (0: all at once) and sorted by target, then source length, shortest first; the
// batches cut from them are shuffled. Larger pools waste less on padding, and smaller ones mix
// better. The result depends on the arguments alone, so a resumed run can plan its epoch again.
std::vector<std::vector<int32_t>> plan_batches(const Corpus& corpus, int batch_size,
                                               int pool_batches, Random random,
                                               std::vector<int32_t> pairs = {});

// The same with one pool, but a batch takes as many pairs as fit in `batch_tokens` target tokens,
// EOS tokens counted, and at least one. Every epoch has as many batches.
std::vector<std::vector<int32_t>> plan_batches_of_tokens(const Corpus& corpus, int batch_tokens,
                                                         Random random,
                                                         std::vector<int32_t> pairs = {});

}  // namespace regard
