#pragma once

#include <exception>
#include <optional>
#include <string>

#include "data/corpus.h"
#include "model_file/model_file.h"
#include "train/batch_feed.h"
#include "train/checkpoints/checkpoint_manager.h"
#include "train/checkpoints/run_state.h"
#include "train/learner.h"
#include "train/optimizers/optimizer.h"
#include "train/schedule/scheduler.h"
#include "train/training_log.h"
#include "train/training_plan.h"
#include "train/validator.h"

namespace regard {

// The training loop: updates, validation and the log.
class Trainer {
 public:
  // The model's weights have their start values, or the checkpoint's. `valid` may be null.
  Trainer(Backend& backend, ModelFile& model, const Corpus& corpus, const TextCorpus* valid,
          TrainingPlan plan, Listener& listener);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // Refuses a checkpoint that was made from other pairs.
  void resume_from(const SafetensorsFile& checkpoint);

  // Throws Stopped if it is asked to stop, and Error if the loss stops being finite.
  TrainingResult run();

  double usual_batch_size() const { return batches_.usual_size(); }

 private:
  // An update whose results have not been looked at. A device is given the next one first, so that
  // it never waits for the host.
  struct PendingStep {
    int step = 0;
    Clock::time_point began;
    Learner::StepResult result;
    Download<double> squared_norm;
  };

  void update();
  // Waits for the update that is under way, if there is one, and counts it.
  void finish_pending();
  Validation validate(bool scheduled);
  // Returns any failure, so that the work can be saved before it ends the run.
  std::exception_ptr write_log(double rate, const std::optional<Validation>& validation);
  void save();
  void check_ranks_agree() const;
  bool is_asked_to_stop() const;
  [[noreturn]] void fail_diverged(int step) const;

  // Brings the state's time up to now, and returns how much has passed.
  double tick();
  void report_progress(int first_step, Clock::time_point loop_began) const;
  TrainingResult finish(const std::string& reason);

  ModelFile* model_;
  TrainingPlan plan_;
  Listener* listener_;
  bool on_device_;
  RunState state_;
  BatchFeed batches_;
  Learner learner_;
  Optimizer optimizer_;
  std::optional<Validator> validator_;
  Scheduler scheduler_;
  CheckpointManager checkpoints_;
  std::optional<TrainingLog> log_;

  std::optional<PendingStep> pending_;
  Clock::time_point ticked_, finished_pending_;
  Stats recent_;
};

}  // namespace regard
