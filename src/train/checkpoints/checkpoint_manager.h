#pragma once

#include <string>

#include "model_file/model_file.h"
#include "regard/listener.h"
#include "regard/training.h"
#include "train/checkpoints/run_state.h"
#include "train/optimizers/optimizer.h"
#include "train/ranks.h"
#include "train/validator.h"

namespace regard {

// Keeps a run's model file and checkpoint true to each other, through any kill and resume.
class CheckpointManager {
 public:
  // All of these must outlive it. `validator` may be null.
  CheckpointManager(RunFiles files, ModelFile& model, Optimizer& optimizer,
                    const Validator* validator, RunState& state, size_t pairs, bool writes = true);

  // Takes up the checkpoint's optimiser and state. Refuses one that was made from other pairs.
  void resume_from(const SafetensorsFile& checkpoint, const Ranks& ranks, Listener& listener);
  // Call if a resumed run has more to do.
  void reopen(const SafetensorsFile& checkpoint);
  void save(const Limits& limits);

  // For a run that is stopping. If it has no files, it gets some. Returns the model's path.
  std::string save_for_resuming(const Limits& limits);
  TrainingResult result() && {
    return {files_.model, std::move(kept_in_memory_), state_->kept.step};
  }

  // Says what the model file holds.
  std::string describe() const;

 private:
  bool has_its_model(const SafetensorsFile& checkpoint, Listener& listener) const;
  bool is_earlier_model_of_run(const ModelFile& found) const;
  void write_model() const;
  Validation kept_validation() const;
  void record_outcome();

  RunFiles files_;
  ModelFile* model_;
  Optimizer* optimizer_;
  const Validator* validator_;
  RunState* state_;
  size_t pairs_;
  bool writes_;                 // of several ranks, one does
  std::string kept_in_memory_;  // if the run has no files
};

}  // namespace regard
