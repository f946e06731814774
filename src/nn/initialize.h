#pragma once

#include "base/random.h"
#include "nn/weights.h"

namespace regard {

enum class Initialization {
  uniform,   // Luong et al. (2015), section 4.1: everything in [-0.1, 0.1]
  bahdanau,  // Bahdanau et al. (2015), appendix B.1
  glorot,    // uniform, scaled to each matrix's shape; orthogonal recurrences; zero biases
};

// Each weight's random stream is seeded by its name, so adding a layer changes no other.
void initialize(const Weights& weights, Initialization scheme, Random random,
                bool balanced = false);

}  // namespace regard
