#pragma once

#include <deque>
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
    std::vector<Download<double>> losses;  // of this rank's tokens, in the first member
  };

  // All of these must outlive it.
  Learner(Backend& backend, const ModelFile& model, const TrainingPlan& plan, RunState& state,
          double usual_batch_size);

  // Adds to the weights' gradients.
  StepResult learn(std::span<const Example> batch);
  // The next batch takes it again.
  void release_memory();

 private:
  // For an ensemble, each thread takes whole members.
  struct Worker {
    explicit Worker(Backend own) : backend(std::move(own)), context(backend) {}

    Backend backend;
    Context context;
  };

  size_t count_passes(const Stats& batch, std::span<const Example> own) const;

  const ModelFile* model_;
  const TrainingPlan* plan_;
  RunState* state_;
  double usual_batch_size_;
  std::vector<std::unique_ptr<Objective>> objectives_;  // for each member
  Context context_;
  std::deque<Worker> workers_;
};

}  // namespace regard
