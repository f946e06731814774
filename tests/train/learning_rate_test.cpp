#include "train/schedule/scheduler.h"

#include <gtest/gtest.h>

#include "train/checkpoints/run_state.h"

namespace regard {
namespace {

TEST(Schedule, EpochDecayFirstHalvesAtTheEpochNamed) {
  const Hyperparameters hyper{
      .learning_rate = 1, .schedule = Schedule::epoch_decay, .decay_from_epoch = 9};
  EXPECT_EQ(learning_rate(hyper, 100, 8, 3), 1);
  EXPECT_EQ(learning_rate(hyper, 100, 9, 3), 0.5);
  EXPECT_EQ(learning_rate(hyper, 100, 12, 3), 0.0625);
}

TEST(Schedule, PlateauFallsOnceForEachStall) {
  const Hyperparameters hyper{
      .learning_rate = 2, .schedule = Schedule::plateau, .decay_factor = 0.25};
  EXPECT_EQ(learning_rate(hyper, 1000, 30, 0), 2);
  EXPECT_EQ(learning_rate(hyper, 1000, 30, 2), 0.125);
}

TEST(Schedule, InverseSquareRootPeaksAtTheEndOfWarmUp) {
  const Hyperparameters hyper{
      .learning_rate = 1, .schedule = Schedule::inverse_sqrt, .warmup_steps = 100};
  EXPECT_EQ(learning_rate(hyper, 25, 1, 0), 0.25);
  EXPECT_EQ(learning_rate(hyper, 100, 1, 0), 1);
  EXPECT_EQ(learning_rate(hyper, 400, 1, 0), 0.5);
}

TEST(Schedule, LinearStillMovesOnItsLastStep) {
  const Hyperparameters hyper{
      .learning_rate = 1, .schedule = Schedule::linear, .warmup_steps = 2, .decay_steps = 6};
  std::vector<double> rates;
  for (int step = 1; step <= 8; ++step) rates.push_back(learning_rate(hyper, step, 1, 0));
  EXPECT_EQ(rates, (std::vector{0.5, 1.0, 1.0, 0.75, 0.5, 0.25, 0.0, 0.0}));
}

TEST(RunState, KeepsTheBestScoreAndBetweenEqualsTheLowerLoss) {
  RunState state;
  const auto validate = [&](double loss, double score) {
    ++state.step;
    return state.record({loss, "bleu", score}, true);
  };
  EXPECT_TRUE(validate(3, 0));
  EXPECT_TRUE(validate(2, 0));
  EXPECT_TRUE(validate(4, 10));
  EXPECT_FALSE(validate(1, 9));
  EXPECT_FALSE(validate(4, 10));
  EXPECT_EQ(state.kept.step, 3);
}

TEST(Schedule, TheWindowsGuideFadesToNothing) {
  const Hyperparameters guided{.position_guide = 4};
  EXPECT_DOUBLE_EQ(guide_weight(guided, 1), 2.25);
  EXPECT_DOUBLE_EQ(guide_weight(guided, 3), 0.75);
  EXPECT_EQ(guide_weight(guided, 4), 0);
  EXPECT_EQ(guide_weight(guided, 5), 0);
  EXPECT_EQ(guide_weight(Hyperparameters(), 1), 0);
}

TEST(RunState, StallsOnlyWhenNeitherScoreNorLossIsTheBestYet) {
  RunState state;
  std::vector<int> stalls;
  for (const auto& [loss, score] :
       {std::pair{3.0, 10.0}, {2.0, 9.0}, {2.5, 11.0}, {2.2, 10.5}, {2.0, 11.0}, {1.9, 0.0}}) {
    state.record({loss, "bleu", score}, true);
    stalls.push_back(state.stalls);
  }
  EXPECT_EQ(stalls, (std::vector{0, 0, 0, 1, 2, 0}));
  EXPECT_EQ(state.plateaus, 2);
}

}  // namespace
}  // namespace regard
