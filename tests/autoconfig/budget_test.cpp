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

}  // namespace
}  // namespace regard
