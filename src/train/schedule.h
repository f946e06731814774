#pragma once

#include <cstdint>

#include "train/recipe.h"

namespace regard {

// The rate for update `step` in epoch `epoch`, both from 1, after `plateaus` stalled validations.
// The recipe has a rate, and decay_steps if it is linear.
double learning_rate(const Recipe& recipe, int64_t step, int epoch, int plateaus);

// The weight in the loss of the guide for local-p's window, at update `step`.
double guide_weight(const Recipe& recipe, int64_t step);

}  // namespace regard
