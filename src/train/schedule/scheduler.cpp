#include "train/schedule/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "train/search_tuning.h"

namespace regard {
namespace {

constexpr int kNoEnd = std::numeric_limits<int>::max();

double decay(const Hyperparameters& hyper, double step, int epoch, int plateaus) {
  const double warmup = hyper.warmup_steps;
  switch (hyper.schedule) {
    case Schedule::constant:
      break;
    case Schedule::plateau:
      return std::pow(hyper.decay_factor, plateaus);
    case Schedule::epoch_decay:
      return std::pow(hyper.decay_factor, std::max(0, epoch - hyper.decay_from_epoch + 1));
    case Schedule::inverse_sqrt:
      return std::min(1.0, std::sqrt(std::max(1.0, warmup) / step));
    case Schedule::linear:
      return std::clamp((hyper.decay_steps - step + 1) / std::max(1.0, hyper.decay_steps - warmup),
                        0.0, 1.0);
  }
  return 1;
}

}  // namespace

double learning_rate(const Hyperparameters& hyper, int64_t step, int epoch, int plateaus) {
  const auto updates = static_cast<double>(step);
  const double rise = step < hyper.warmup_steps ? updates / hyper.warmup_steps : 1;
  return hyper.learning_rate * rise * decay(hyper, updates, epoch, plateaus);
}

double guide_weight(const Hyperparameters& hyper, int64_t step) {
  constexpr double kFirstWeight = 3;
  if (step >= hyper.position_guide) return 0;
  return kFirstWeight * (1 - static_cast<double>(step) / hyper.position_guide);
}

Scheduler::Scheduler(const Hyperparameters& hyper, const Limits& limits, int steps_per_epoch,
                     double validation_steps, RunState& state)
    : hyper_(hyper),
      limits_(limits),
      steps_per_epoch_(steps_per_epoch),
      validation_steps_(validation_steps),
      state_(&state),
      plan_(limits.step_plan) {}

void Scheduler::begin() {
  if (!follows_clock()) return;
  plan_ = StepPlan(state_->step_plan);
  const double allowed = limits_.max_time.seconds;
  if (state_->step > 0 && allowed != state_->planned_seconds) {
    aim(state_->seconds < allowed ? kNoEnd : state_->step);
  }
  state_->planned_seconds = allowed;
}

void Scheduler::after_update(double seconds) {
  if (!follows_clock()) return;
  pace_ += (seconds - pace_) / ++paced_steps_;
  if (hyper_.schedule == Schedule::linear && hyper_.decay_steps == 0) plan_ahead();
  end_if_time_is_up();
}

void Scheduler::after_validation(double seconds) {
  state_->validation_seconds = seconds;
  if (follows_clock()) end_if_time_is_up();
}

// Plans come often at first, when little is known, and again near the end, which must be hit.
void Scheduler::plan_ahead() {
  constexpr double kShortestGap = 0.01;  // of the whole time
  constexpr double kTolerance = 0.03;    // of the updates that are left
  constexpr int kFewestPaced = 20;
  const double now = state_->seconds;
  const double allowed = limits_.max_time.seconds;
  if (planning_second_ == 0) planning_second_ = now + kShortestGap * allowed;
  if (now < planning_second_ && state_->step < planning_step_) return;
  if (state_->step >= last_step()) return;

  const double left = allowed * (1 - kShortestGap / 2) - closing_seconds() - now;
  const double steps = std::max(0.0, left / (pace_ + validation_seconds() / validation_interval()));
  const double end = std::min<double>(state_->step + steps, step_limit());
  if (std::abs(end - last_step()) > kTolerance * steps) aim(static_cast<int>(end));
  planning_second_ = now + std::max(kShortestGap * allowed, std::min(now, left / 3));
  planning_step_ = state_->step + std::max(kFewestPaced, (last_step() - state_->step) / 2);
  paced_steps_ = 0;
}

void Scheduler::end_if_time_is_up() {
  const double allowed = limits_.max_time.seconds;
  const bool up = state_->seconds + std::min(closing_seconds(), allowed / 2) >= allowed;
  if (up && state_->step < last_step()) aim(state_->step);
}

void Scheduler::aim(int end) {
  plan_.aim(state_->step + 1, end);
  state_->step_plan = plan_.text();
}

double Scheduler::validation_seconds() const {
  return state_->validation_seconds > 0 ? state_->validation_seconds : validation_steps_ * pace_;
}

double Scheduler::closing_seconds() const {
  const double tuning =
      std::min(kTuningSearches * validation_seconds(), kTuningShare * limits_.max_time.seconds);
  return validation_seconds() + (hyper_.tune_search ? tuning : 0);
}

int Scheduler::epoch() const { return divide_up(state_->step, steps_per_epoch_); }

double Scheduler::rate() const {
  Hyperparameters planned = hyper_;
  if (planned.decay_steps == 0)
    planned.decay_steps = std::min(step_limit(), plan_.end_at(state_->step));
  // A slow machine may have time for fewer updates than the warm-up was meant for.
  if (hyper_.schedule == Schedule::linear && plan_.end_at(state_->step) < step_limit())
    planned.warmup_steps = std::min(planned.warmup_steps, planned.decay_steps / 2);
  return learning_rate(planned, state_->step, epoch(), state_->plateaus);
}

int Scheduler::validation_interval() const {
  return hyper_.valid_every > 0 ? hyper_.valid_every : steps_per_epoch_;
}

// Where time is short, one that would come just before the last is not worth its cost.
bool Scheduler::validation_is_due() const {
  const int left = last_step() - state_->step;
  const bool is_crowded =
      last_step() < step_limit() && left > 0 && left < validation_interval() / 2;
  return state_->step % validation_interval() == 0 && !is_crowded;
}

int Scheduler::step_limit() const {
  const int64_t last = limits_.max_steps > 0 ? limits_.max_steps : kNoEnd;
  return limits_.epochs > 0 ? std::min(last, int64_t{limits_.epochs} * steps_per_epoch_) : last;
}

int Scheduler::last_step() const { return std::min(step_limit(), plan_.end_at(state_->step + 1)); }

std::optional<std::string> Scheduler::ending() const {
  std::string reason;
  if (limits_.max_steps > 0 && state_->step >= limits_.max_steps) {
    reason = fmt::format("--max-steps {} was reached", limits_.max_steps);
  } else if (state_->step >= step_limit()) {
    reason = fmt::format("--epochs {} was reached", limits_.epochs);
  } else if (limits_.patience > 0 && state_->stalls >= limits_.patience) {
    reason = fmt::format("{} validations in a row brought nothing better", state_->stalls);
  } else if (state_->step >= last_step()) {
    reason = follows_clock() ? "--max-time was reached" : "--step-plan came to its end";
  } else {
    return std::nullopt;
  }
  if (!follows_clock() || state_->step_plan.empty()) return reason;
  return fmt::format("{}, and adding --step-plan {} repeats this run", reason, state_->step_plan);
}

}  // namespace regard
