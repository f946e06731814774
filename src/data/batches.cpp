#include "data/batch_plan.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/fail.h"

namespace regard {
namespace {

// Removes the first `count` items, or all if there are fewer.
std::span<int32_t> take(std::span<int32_t>& items, size_t count) {
  const std::span<int32_t> first = items.first(std::min(count, items.size()));
  items = items.subspan(first.size());
  return first;
}

// `batch_length` says how many of the sorted pairs before it make the next batch.
template <class BatchLength>
std::vector<std::vector<int32_t>> plan(const Corpus& corpus, size_t pool_size, Random random,
                                       std::vector<int32_t> order,
                                       const BatchLength& batch_length) {
  if (order.empty()) {
    order.resize(corpus.size());
    std::iota(order.begin(), order.end(), 0);
  }
  random.shuffle(std::span(order));

  const auto lengths = [&corpus](int32_t i) {
    return std::pair(corpus.target[i].size(), corpus.source[i].size());
  };
  std::vector<std::vector<int32_t>> batches;
  for (std::span<int32_t> rest = order; !rest.empty();) {
    std::span<int32_t> pool = take(rest, pool_size == 0 ? order.size() : pool_size);
    // Only a stable sort orders ties alike in every standard library.
    std::stable_sort(pool.begin(), pool.end(),
                     [&](int32_t a, int32_t b) { return lengths(a) < lengths(b); });
    while (!pool.empty()) {
      const std::span<int32_t> batch = take(pool, batch_length(pool));
      batches.emplace_back(batch.begin(), batch.end());
    }
  }
  random.shuffle(std::span(batches));
  return batches;
}

}  // namespace

std::vector<std::vector<int32_t>> plan_batches(const Corpus& corpus, int batch_size,
                                               int pool_batches, Random random,
                                               std::vector<int32_t> pairs) {
  if (batch_size < 1) refuse("--batch-size is {}; it must be at least 1", batch_size);
  if (pool_batches < 0) refuse("a pool of {} batches is impossible; use 0 for all", pool_batches);
  return plan(corpus, static_cast<size_t>(pool_batches) * batch_size, random, std::move(pairs),
              [=](std::span<const int32_t> /*pairs*/) { return batch_size; });
}

std::vector<std::vector<int32_t>> plan_batches_of_tokens(const Corpus& corpus, int batch_tokens,
                                                         Random random,
                                                         std::vector<int32_t> pairs) {
  return plan(corpus, 0, random, std::move(pairs), [&](std::span<const int32_t> sorted) {
    size_t count = 0;
    for (int64_t room = batch_tokens; count < sorted.size(); ++count) {
      room -= std::ssize(corpus.target[sorted[count]]) + 1;
      if (room < 0) break;
    }
    return std::max<size_t>(count, 1);
  });
}

}  // namespace regard
