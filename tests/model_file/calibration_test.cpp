#include "model_file/calibration.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"

namespace regard {
namespace {

TEST(Calibration, FindsTheTrueChances) {
  const Calibration truth{.slope = 1.2, .per_token = -0.1, .intercept = -1};
  Random random(1);
  std::vector<Trial> trials(20'000);
  for (Trial& trial : trials) {
    trial = {std::log(std::pow(random.uniform(), 0.2)), 3 + random.below(10)};
    trial.is_right = random.uniform() < truth.chance(trial.log_probability, trial.tokens);
  }
  const Calibration fitted = calibrate(trials);
  for (const double p : {0.3, 0.8, 0.99})
    EXPECT_NEAR(fitted.chance(std::log(p), 5), truth.chance(std::log(p), 5), 0.02) << p;
}

TEST(Calibration, AFewTrialsThatAllAgreeDoNotMakeItCertain) {
  constexpr double kDoubtful = -1.5;
  ASSERT_NEAR(Calibration().chance(kDoubtful, 6), 0.5, 0.1);
  for (const bool is_right : {false, true}) {
    const Calibration fitted = calibrate(std::vector<Trial>(5, {kDoubtful, 6, is_right}));
    EXPECT_GT(fitted.chance(kDoubtful, 6), 0.02);
    EXPECT_LT(fitted.chance(kDoubtful, 6), 0.98);
    EXPECT_GT(fitted.chance(kDoubtful, 6), fitted.chance(-2, 6));
  }
}

}  // namespace
}  // namespace regard
