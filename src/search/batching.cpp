#include "search/batching.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace regard {
namespace {

std::vector<double> of_ensemble(Context& cx, std::span<const Network* const> members,
                                std::span<const Example> batch) {
  std::optional<TeacherForcing> forced;
  std::vector<double> mixed;
  for (const Network* member : members) {
    cx.begin_inference();
    const std::vector<double> losses = forced.emplace(cx, *member, batch).token_losses().values();
    for (size_t i = 0; i < mixed.size(); ++i) {
      mixed[i] =
          std::min(mixed[i], losses[i]) - std::log1p(std::exp(-std::abs(mixed[i] - losses[i])));
    }
    if (mixed.empty()) mixed = losses;
  }
  for (double& loss : mixed) loss += std::log(static_cast<double>(members.size()));
  return forced ? forced->log_probabilities(mixed) : std::vector<double>();
}

}  // namespace

std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int most_items,
                                                int most_tokens) {
  constexpr int kUsualLength = 13;  // tokens; longer items make a smaller batch
  std::vector<std::vector<int>> batches;
  int tokens = 0;
  for (const int i : longest_first(lengths)) {
    if (lengths[i] == 0) break;
    const int items = batches.empty() ? most_items : static_cast<int>(batches.back().size());
    const int room =
        2 * items < most_items ? most_tokens : std::min(most_tokens, most_items * kUsualLength);
    if (items == most_items || tokens + lengths[i] > room) {
      batches.emplace_back();
      tokens = 0;
    }
    batches.back().push_back(i);
    tokens += lengths[i];
  }
  return batches;
}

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
    const std::vector<double> found = of_ensemble(cx, network.members(), batch);
    for (size_t b = 0; b < found.size(); ++b) totals[indices[b]] = found[b];
  });
  return totals;
}

}  // namespace regard
