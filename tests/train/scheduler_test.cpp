#include "train/schedule/scheduler.h"

#include <gmock/gmock.h>

#include <functional>

#include "regard/error.h"

namespace regard {
namespace {

const Hyperparameters kLinear{
    .learning_rate = 1, .schedule = Schedule::linear, .warmup_steps = 20, .valid_every = 500};

Limits seconds(double allowed) { return {.epochs = 0, .max_time = {allowed}, .patience = 0}; }

// Runs on a made-up clock, on which a validation takes 2 seconds, and returns each update's rate.
std::vector<double> rehearse(const Limits& limits, RunState& state,
                             const std::function<double(int)>& seconds_for_step) {
  Scheduler scheduler(kLinear, limits, 100, 50, state);
  scheduler.begin();
  std::vector<double> rates;
  while (!scheduler.ending()) {
    const double taken = seconds_for_step(++state.step);
    rates.push_back(scheduler.rate());
    state.seconds += taken;
    scheduler.after_update(taken);
    if (!scheduler.validation_is_due() && !scheduler.ending()) continue;
    state.seconds += 2;
    scheduler.after_validation(2);
  }
  return rates;
}

double steady(int /*step*/) { return 0.02; }
double slowing(int step) { return step < 1500 ? 0.02 : 0.05; }
double quickening(int step) { return step < 1000 ? 0.05 : 0.01; }

TEST(Scheduler, TheRateReachesZeroAsTheTimeRunsOut) {
  for (const auto pace : {steady, slowing, quickening}) {
    RunState state;
    const std::vector<double> rates = rehearse(seconds(100), state, pace);
    EXPECT_NEAR(state.seconds, 99, 1.1);
    EXPECT_LT(rates.back(), 0.02);
    EXPECT_GT(rates[30], 0.95);
  }
}

TEST(Scheduler, ItsPlanRepeatsTheRunAtAnyPace) {
  RunState timed;
  const std::vector<double> rates = rehearse(seconds(100), timed, slowing);
  Limits repeat = seconds(100);
  repeat.step_plan = timed.step_plan;
  RunState repeated;
  EXPECT_EQ(rehearse(repeat, repeated, [](int /*step*/) { return 1.0; }), rates);
}

TEST(Scheduler, NoValidationComesJustBeforeTheClocksLast) {
  const auto is_due_at_1000 = [](const Limits& limits) {
    RunState state;
    state.step = 1000;
    return Scheduler(kLinear, limits, 100, 50, state).validation_is_due();
  };
  const auto planned = [](const char* plan) {
    Limits limits = seconds(100);
    limits.step_plan = plan;
    return limits;
  };
  EXPECT_FALSE(is_due_at_1000(planned("5:1100")));
  EXPECT_TRUE(is_due_at_1000(planned("5:1300")));
  EXPECT_TRUE(is_due_at_1000({.epochs = 11}));
}

TEST(Scheduler, EpochsEndARunThatHasTimeToSpare) {
  Limits limits = seconds(100);
  limits.epochs = 3;
  RunState state;
  EXPECT_DOUBLE_EQ(rehearse(limits, state, steady).back(), 1.0 / 280);
  EXPECT_EQ(state.step, 300);
  EXPECT_EQ(state.step_plan, "");
}

TEST(Scheduler, OnlyMoreTimeLengthensAFinishedRun) {
  RunState state;
  rehearse(seconds(50), state, steady);
  EXPECT_TRUE(rehearse(seconds(50), state, steady).empty());
  EXPECT_TRUE(rehearse(seconds(20), state, steady).empty());
  EXPECT_LT(rehearse(seconds(100), state, steady).back(), 0.02);
  EXPECT_NEAR(state.seconds, 99, 1.1);
}

TEST(StepPlan, RefusesWhatNoRunPrints) {
  EXPECT_EQ(StepPlan("5:90,8:70").end_at(7), 90);
  for (const char* text : {"5", "5:", "5:9x", "5-9", "8:9,5:9", "1:9", "5:0", "5:99999999999"}) {
    EXPECT_THROW(StepPlan{text}, InputError) << text;
  }
}

}  // namespace
}  // namespace regard
