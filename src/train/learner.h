#pragma once

#include <span>
#include <vector>

#include "model_file/model_file.h"
#include "train/checkpoints/run_state.h"
#include "train/objectives/objective.h"
#include "train/training_log.h"
#include "train/training_plan.h"

namespace regard {

// Turns a batch into the gradient of its loss. Each rank takes a part, and all get the sum.
class Learner {
 public:
  // The losses are still on the device, so that the host need not wait for them yet.
  struct StepResult {
    Stats stats;                           // of the whole batch, but for its loss and time
    std::vector<Download<double>> losses;  // of this rank's tokens
  };

  // All of these must outlive it.
  Learner(Backend& backend, const ModelFile& model, const TrainingPlan& plan, RunState& state,
          double usual_batch_size);

  // Adds to the weights' gradients.
  StepResult learn(std::span<const Example> batch);
  // The next batch takes it again.
  void release_memory() { context_ = Context(context_.backend()); }

 private:
  size_t count_passes(const Stats& batch, size_t own_pairs) const;

  const ModelFile* model_;
  const TrainingPlan* plan_;
  RunState* state_;
  double usual_batch_size_;
  std::unique_ptr<Objective> objective_;
  Context context_;
};

}  // namespace regard
