#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/teacher_forcing.h"

namespace regard {

// Runs given pairs through a network in batches of like length, and calls
// visit(the batch, the index in `examples` of each of its pairs). Pairs with no source are left
// out.
void force_in_batches(
    Context& cx, const Network& network, std::span<const Example> examples, int batch_size,
    const std::function<void(const TeacherForcing&, std::span<const int>)>& visit);

// Of each target and its end mark; 0 for a pair with no source.
std::vector<double> log_probabilities(Context& cx, const Network& network,
                                      std::span<const Example> examples, int batch_size);

}  // namespace regard
