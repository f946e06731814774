#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/teacher_forcing.h"

namespace regard {

constexpr int kScoredTogether = 64;  // pairs

// Calls visit(a batch of like lengths, the index in `examples` of each of its pairs). Pairs with no
// source are left out.
void for_each_batch(
    std::span<const Example> examples, int batch_size,
    const std::function<void(std::span<const Example>, std::span<const int>)>& visit);

// Of each target and its EOS; 0 for a pair with no source.
std::vector<double> log_probabilities(Context& cx, const Network& network,
                                      std::span<const Example> examples, int batch_size);

}  // namespace regard
