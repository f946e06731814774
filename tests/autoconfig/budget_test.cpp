#include "autoconfig/budget.h"

#include <gtest/gtest.h>

namespace regard {
namespace {

Workload sentences(double pairs) { return {pairs, 15, 16, true}; }

TEST(Budget, MoreDataGetsALargerModelAndFewerEpochs) {
  const Budget few = plan_budget(sentences(2000), 1e18);
  const Budget many = plan_budget(sentences(200'000), 1e18);
  EXPECT_FALSE(few.short_of_time || many.short_of_time);
  EXPECT_LT(few.hidden_size, many.hidden_size);
  EXPECT_LT(few.subwords, many.subwords);
  EXPECT_GT(few.epochs, many.epochs);
}

TEST(Budget, ALackOfTimeIsSharedBetweenSizeAndEpochs) {
  const Budget ample = plan_budget(sentences(100'000), 1e18);
  const Budget scant = plan_budget(sentences(100'000), 600 * processor_speed(2, false));
  EXPECT_TRUE(scant.short_of_time);
  EXPECT_GE(scant.hidden_size, 128);
  EXPECT_LT(scant.subwords, ample.subwords);
  EXPECT_LT(scant.epochs, ample.epochs / 2);
  EXPECT_GT(scant.epochs, 2);
}

TEST(Budget, SentencesGiveUpLateEpochsBeforeWidth) {
  const Budget ample = plan_budget(sentences(30'000), 1e18);
  const Budget hurried = plan_budget(sentences(30'000), 2e14);
  EXPECT_EQ(hurried.hidden_size, ample.hidden_size);
  EXPECT_LT(hurried.epochs, 0.7 * ample.epochs);
}

TEST(Budget, TimeBeyondTwoWholeRunsGoesOnMembers) {
  const auto members = [](double minutes, int cores, Workload work = sentences(30'000)) {
    return plan_budget(work, 60 * minutes * processor_speed(2, false), cores).members;
  };
  EXPECT_EQ(members(60, 2), 1);
  EXPECT_EQ(members(120, 2), 2);
  EXPECT_EQ(members(10'000, 2), 4);
  EXPECT_EQ(members(10'000, 3), 3);
  EXPECT_EQ(members(10'000, 0), 1);
  Workload transformer = sentences(30'000);
  transformer.is_transformer = true;
  EXPECT_EQ(members(10'000, 2, transformer), 1);
}

}  // namespace
}  // namespace regard
