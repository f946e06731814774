#include "search/scoring.h"

#include <algorithm>

#include "search/batching.h"

namespace regard {

void for_each_batch(
    std::span<const Example> examples, int batch_size,
    const std::function<void(std::span<const Example>, std::span<const int>)>& visit) {
  std::vector<int> lengths;
  for (const Example& pair : examples) {
    lengths.push_back(pair.source_size() == 0 ? 0
                                              : std::max(pair.source_size(), pair.target.size()));
  }
  for (const std::vector<int>& indices : batches_by_length(lengths, batch_size)) {
    std::vector<Example> batch(indices.size());
    for (size_t b = 0; b < batch.size(); ++b) batch[b] = examples[indices[b]];
    visit(batch, indices);
  }
}

std::vector<double> log_probabilities(Context& cx, const Network& network,
                                      std::span<const Example> examples, int batch_size) {
  std::vector<double> totals(examples.size());
  for_each_batch(examples, batch_size, [&](std::span<const Example> batch, auto indices) {
    cx.begin_inference();
    const std::vector<double> found = TeacherForcing(cx, network, batch).log_probabilities();
    for (size_t b = 0; b < found.size(); ++b) totals[indices[b]] = found[b];
  });
  return totals;
}

}  // namespace regard
