#pragma once

#include <limits>
#include <string>

#include "settings/setting_list.h"
#include "train/validator.h"

namespace regard {

constexpr double kHuge = std::numeric_limits<double>::max();

// The weights of some step, and how they validated.
struct Kept {
  int step = 0;
  double score = -kHuge;  // as Validation::signed_score
  double loss = kHuge;

  bool validated() const { return loss < kHuge; }
};

// Beside the weights and the optimiser's means, this is all that a checkpoint needs: batches and
// dropout masks are functions of the seed and the step.
struct RunState {
  int step = 0;  // updates made
  bool finished = false;
  double seconds = 0;
  std::string data;  // a fingerprint of the pairs
  double log_bytes = 0;
  double baseline = 0;  // of hard attention's reward

  // For --max-time.
  std::string step_plan;
  double planned_seconds = 0;
  double validation_seconds = 0;  // of the latest

  Kept kept;  // what the model file holds

  // The rest count only validations on the schedule. One made because a run ended must not change
  // what the run does if it is resumed.
  Kept kept_on_schedule;
  double best_score = -kHuge;
  double best_loss = kHuge;
  int stalls = 0;    // in a row
  int plateaus = 0;  // in all

  void declare(SettingList& list);

  // Returns whether this step's weights are now the ones to keep.
  bool record(const Validation& validation, bool scheduled, Keep keep = Keep::best);
  bool kept_off_schedule() const { return kept.validated() && kept.step != kept_on_schedule.step; }
};

}  // namespace regard
