#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "models/model.h"
#include "regard/listener.h"
#include "text/corpus.h"
#include "train/optimizer.h"
#include "train/recipe.h"
#include "train/run_state.h"
#include "train/training_log.h"
#include "train/validator.h"

namespace regard {

using Clock = std::chrono::steady_clock;

struct TrainingPlan {
  Recipe recipe;  // with a learning rate
  Limits limits;
  RunFiles files;
  Clock::time_point began = Clock::now();  // --max-time counts reading the data too
};

// The training loop: updates, validation, the log, checkpoints, and the model that is kept.
class Trainer {
 public:
  // The model's weights have their start values, or the checkpoint's. `valid` may be null.
  Trainer(Backend& backend, Model& model, const Corpus& corpus, const TextCorpus* valid,
          TrainingPlan plan, Listener& listener);

  // Both refuse a checkpoint that was made from other pairs.
  void check_same_pairs(const SafetensorsFile& checkpoint) const;
  void resume_from(const SafetensorsFile& checkpoint);

  // Throws if it is asked to stop, after saving, or if the loss stops being finite.
  void run();

 private:
  Tally update();
  Validation validate(bool scheduled);
  void save();
  void write_model();
  void describe_outcome();
  [[noreturn]] void fail_diverged() const;

  double elapsed() const;
  int epoch() const;  // of the latest update, from 1
  double rate() const;
  int64_t last_step() const;
  // Why the run is over, or nothing.
  std::optional<std::string> ending() const;
  void report_progress(int first_step, Clock::time_point loop_began) const;
  void report_result(const std::string& reason) const;

  Model* model_;
  const Corpus* corpus_;
  TrainingPlan plan_;
  Listener* listener_;
  Context context_;
  Optimizer optimizer_;
  std::optional<Validator> validator_;
  std::optional<TrainingLog> log_;

  RunState state_;
  int steps_per_epoch_;
  std::vector<std::vector<int32_t>> batches_;  // of the current epoch
  double earlier_seconds_ = 0;
  Tally recent_;
};

}  // namespace regard
