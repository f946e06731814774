#pragma once

#include "nn/weights.h"

namespace regard {

// Factors on a weight's start values and on its learning rate. Adam moves every number by about the
// rate, whatever its size or use, so one rate is too slow for some weights and too fast for others.
// The same factor on both trains as a constant beside that weight would, and the network stays the
// paper's.
struct Balance {
  double start = 1, rate = 1;
};

Balance balance_of(const Weights& weights, const Weight& weight);

}  // namespace regard
