#pragma once

#include <cstdint>

#include "train/hyperparameters.h"

namespace regard {

// The rate for update `step` in epoch `epoch`, both from 1, after `plateaus` stalled validations.
// The hyper has a rate, and decay_steps if it is linear.
double learning_rate(const Hyperparameters& hyper, int64_t step, int epoch, int plateaus);

// The weight in the loss of the guide for local-p's window, at update `step`.
double guide_weight(const Hyperparameters& hyper, int64_t step);

}  // namespace regard
