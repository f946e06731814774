#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/teacher_forcing.h"

namespace regard {

constexpr int kScoredTogether = 64;  // pairs

// Groups the indices of `lengths` into batches of like length, of at most `most_items` each. Long
// items come in batches of down to half that, and very long ones in less, which bounds memory.
// Items of length 0 are left out.
std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int most_items,
                                                int most_tokens = 4096);

// Calls visit(a batch of like lengths, the index in `examples` of each of its pairs). Pairs with no
// source are left out.
void for_each_batch(
    std::span<const Example> examples, int batch_size,
    const std::function<void(std::span<const Example>, std::span<const int>)>& visit);

// Of each target and its EOS; 0 for a pair with no source.
std::vector<double> log_probabilities(Context& cx, const Network& network,
                                      std::span<const Example> examples, int batch_size);

}  // namespace regard
