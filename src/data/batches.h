#pragma once

#include <cstdint>
#include <vector>

#include "base/random.h"
#include "data/corpus.h"

// Each takes these `pairs` of the corpus, or with none all of them.
namespace regard {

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
