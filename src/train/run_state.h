#pragma once

#include <limits>
#include <string>

#include "base/settings.h"
#include "train/validator.h"

namespace regard {

// Beside the weights and the optimiser's means, this is all that a checkpoint needs: batches and
// dropout masks are functions of the seed and the step.
struct RunState {
  static constexpr double kHuge = std::numeric_limits<double>::max();

  int step = 0;  // updates made
  double seconds = 0;
  std::string data;  // a fingerprint of the pairs
  double log_bytes = 0;

  // The model file holds the weights of this step, which validated like so.
  int kept_step = 0;
  double kept_score = -kHuge;
  double kept_loss = kHuge;

  // Only validations on the schedule count here. One made because a run ended must not change
  // what the run does if it is resumed.
  double best_score = -kHuge;
  double best_loss = kHuge;
  int stalls = 0;    // in a row
  int plateaus = 0;  // in all

  void declare(SettingList& list);

  bool has_validated() const { return kept_loss < kHuge; }
  // Whether this step's weights are the best so far. The loss decides between equal scores.
  bool keep_if_best(const Validation& validation);
  // A score is noisy, and a loss can rise while the score still improves. So a validation has
  // stalled only if neither is the best yet.
  void count_stall(const Validation& validation);
};

}  // namespace regard
