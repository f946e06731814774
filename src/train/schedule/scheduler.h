#pragma once

#include <limits>
#include <optional>
#include <string>

#include "train/checkpoints/run_state.h"
#include "train/hyperparameters.h"
#include "train/schedule/step_plan.h"

namespace regard {

// When a run validates, what its rate is, and when it ends.
//
// With --max-time, a linear schedule must reach 0 as the time runs out. So now and then the last
// update is estimated anew from the pace so far. Those decisions are all that the clock has a say
// in, and they are kept as a StepPlan, which repeats the run.
class Scheduler {
 public:
  // It reads and writes `state`, which must outlive it. `validation_steps` is a guess at how many
  // updates take as long as a validation, for use until one has been timed.
  Scheduler(const Hyperparameters& hyper, const Limits& limits, int steps_per_epoch,
            double validation_steps, RunState& state);

  // Call once the state is that of the checkpoint, if there is one.
  void begin();
  // Call with the time that each update and each validation took, once the state has the time.
  void after_update(double seconds);
  void after_validation(double seconds);

  // All three are about the latest update.
  int epoch() const;  // from 1
  double rate() const;
  bool validation_is_due() const;

  int last_step() const;
  // Why the run is over, or nothing.
  std::optional<std::string> ending() const;

 private:
  bool follows_clock() const { return limits_.max_time.seconds > 0 && limits_.step_plan.empty(); }
  int step_limit() const;
  int validation_interval() const;
  double validation_seconds() const;
  double closing_seconds() const;  // of what follows the last update
  void aim(int end);
  void plan_ahead();
  void end_if_time_is_up();

  Hyperparameters hyper_;
  Limits limits_;
  int steps_per_epoch_;
  double validation_steps_;
  RunState* state_;
  StepPlan plan_;

  // The next planning comes at this second of the run or this update, whichever is first.
  double planning_second_ = 0;
  int planning_step_ = std::numeric_limits<int>::max();
  double pace_ = 0;  // seconds for an update, since the last planning
  int paced_steps_ = 0;
};

// The rate for update `step` in epoch `epoch`, both from 1, after `plateaus` stalled validations.
// `hyper` has a rate, and decay_steps if it is linear.
double learning_rate(const Hyperparameters& hyper, int64_t step, int epoch, int plateaus);

// The weight in the loss of the guide for local-p's window, at update `step`.
double guide_weight(const Hyperparameters& hyper, int64_t step);

}  // namespace regard
