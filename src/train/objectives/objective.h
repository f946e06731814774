#pragma once

#include <memory>
#include <span>

#include "models/example.h"
#include "train/checkpoints/run_state.h"
#include "train/training_log.h"
#include "train/training_plan.h"

namespace regard {

// What training minimises. An update may take its batch in several parts.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual void begin_update(std::span<const Example> /*batch*/) {}
  // Runs a part forward, and starts the gradient of `scale` times its loss. Returns the negative
  // log-likelihood of each token, and adds any other terms to `stats`.
  virtual Download<double> forward(Context& cx, std::span<const Example> part, double scale,
                                   Stats& stats) = 0;
  // Every rank calls it, once its parts are done.
  virtual void end_update(Stats& /*stats*/) {}
};

// For one member of the model. All of these must outlive it. It reads the state's step, and keeps
// its baseline.
std::unique_ptr<Objective> make_objective(const ModelFile& model, const Network& member,
                                          const TrainingPlan& plan, RunState& state);

}  // namespace regard
