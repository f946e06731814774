#include "metrics/evaluation/bootstrap.h"

#include <gtest/gtest.h>

#include <numeric>

namespace regard {
namespace {

// Accuracy on 400 lines, of which those from `first` up to `end` are right.
Bootstrap accuracy_of(size_t first, size_t end, const Resampling& resampling = {}) {
  std::vector<std::string> outputs(400, "wrong");
  for (size_t i = first; i < end; ++i) outputs[i] = "right";
  const References references(outputs.size(), {"right"});
  const auto metric = make_metric("accuracy");
  return bootstrap(*metric, sentence_statistics(*metric, outputs, references), resampling);
}

TEST(Bootstrap, IntervalOfAProportionIsTheBinomialOne) {
  const Bootstrap half = accuracy_of(0, 200);
  const double margin = 1.96 * 2.5;  // the standard error is 100 sqrt(0.5 * 0.5 / 400)
  EXPECT_EQ(half.score, 50);
  EXPECT_NEAR(confidence_interval(half).low, 50 - margin, 0.6);
  EXPECT_NEAR(confidence_interval(half).high, 50 + margin, 0.6);
}

TEST(Bootstrap, IntervalLeavesOutOneFortiethAtEachEnd) {
  Bootstrap scores{.resampled = std::vector<double>(1000)};
  std::iota(scores.resampled.rbegin(), scores.resampled.rend(), 0);
  EXPECT_EQ(confidence_interval(scores).low, 25);
  EXPECT_EQ(confidence_interval(scores).high, 974);
  EXPECT_EQ(confidence_interval({.resampled = {7}}).high, 7);
}

TEST(Bootstrap, TheSeedDecidesTheDraws) {
  EXPECT_EQ(accuracy_of(0, 200, {20, 1}).resampled, accuracy_of(0, 200, {20, 1}).resampled);
  EXPECT_NE(accuracy_of(0, 200, {20, 1}).resampled, accuracy_of(0, 200, {20, 2}).resampled);
}

TEST(PairedBootstrap, CountsCentredGapsBeyondTheObservedOne) {
  // The gaps are 0, 1, 1 and 6. Less their mean of 2, one of the four exceeds 1.
  const Bootstrap output{11, {10, 11, 9, 16}};
  const Bootstrap baseline{10, {10, 10, 10, 10}};
  EXPECT_DOUBLE_EQ(paired_p_value(output, baseline), (1 + 1) / (4 + 1.0));
  EXPECT_DOUBLE_EQ(paired_p_value(baseline, output), (1 + 1) / (4 + 1.0));
}

TEST(PairedBootstrap, TellsASteadyGainFromALuckyOne) {
  // Both gain 2.5 points. The first loses no line; the second loses 190 and wins 200.
  const Bootstrap baseline = accuracy_of(0, 190);
  EXPECT_LT(paired_p_value(accuracy_of(0, 200), baseline), 0.01);
  EXPECT_GT(paired_p_value(accuracy_of(200, 400), baseline), 0.1);
}

TEST(PairedBootstrap, AnOutputDoesNotDifferFromItself) {
  EXPECT_EQ(paired_p_value(accuracy_of(0, 200), accuracy_of(0, 200)), 1);
}

}  // namespace
}  // namespace regard
