#pragma once

#include <cstddef>
#include <span>

#include "settings/setting_list.h"

namespace regard {

// Turns the probability that a model of words gives an answer into the chance that it is right:
//
//   sigmoid(slope * logit(p) + per_token * tokens + intercept)
//
// Label smoothing takes a share of every token's probability, so `p` is too low, and most for long
// words. The defaults are for a model with no validation pairs; docs/words.md has their source.
struct Calibration {
  double slope = 1.5;
  double per_token = 0.12;
  double intercept = 1.2;

  void declare(SettingList& list);

  double chance(double log_probability, size_t tokens) const;
};

struct Trial {
  double log_probability = 0;
  size_t tokens = 0;
  bool is_right = false;
};

// By logistic regression, drawn towards the defaults so that a few trials do no harm.
Calibration calibrate(std::span<const Trial> trials);

}  // namespace regard
