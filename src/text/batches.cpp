#include "text/batches.h"

#include <algorithm>
#include <limits>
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

}  // namespace

std::vector<std::vector<int32_t>> plan_batches(const Corpus& corpus, int batch_size,
                                               int pool_batches, Random random) {
  if (batch_size < 1) refuse("--batch-size is {}; it must be at least 1", batch_size);
  if (pool_batches < 0) refuse("a pool of {} batches is impossible; use 0 for all", pool_batches);
  if (corpus.size() > std::numeric_limits<int32_t>::max()) {
    refuse("{} pairs are too many; train on fewer than 2^31", corpus.size());
  }

  std::vector<int32_t> order(corpus.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));

  const size_t pool_size =
      pool_batches == 0 ? order.size() : static_cast<size_t>(pool_batches) * batch_size;
  const auto lengths = [&corpus](int32_t i) {
    return std::pair(corpus.target[i].size(), corpus.source[i].size());
  };
  std::vector<std::vector<int32_t>> batches;
  for (std::span<int32_t> rest = order; !rest.empty();) {
    std::span<int32_t> pool = take(rest, pool_size);
    // Only a stable sort orders ties alike in every standard library.
    std::stable_sort(pool.begin(), pool.end(),
                     [&](int32_t a, int32_t b) { return lengths(a) < lengths(b); });
    while (!pool.empty()) {
      const std::span<int32_t> batch = take(pool, batch_size);
      batches.emplace_back(batch.begin(), batch.end());
    }
  }
  random.shuffle(std::span(batches));
  return batches;
}

}  // namespace regard
