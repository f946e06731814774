#include "backend/cpu/sharing_account.h"

#include <gtest/gtest.h>

namespace regard::cpu {
namespace {

using namespace std::chrono_literals;

class Sharing : public ::testing::Test {
 protected:
  void loop(std::chrono::microseconds took, std::chrono::microseconds busy) {
    account.record(now, now + took, busy);
    now += took;
  }

  SharingAccount account;
  SharingAccount::Clock::time_point now{1h};
};

TEST_F(Sharing, StopsWhenALoopWaitsForATimeSliceAndTriesAgainLater) {
  EXPECT_TRUE(account.worth_sharing(now));
  loop(4ms, 20us);
  EXPECT_FALSE(account.worth_sharing(now + 50ms));
  EXPECT_TRUE(account.worth_sharing(now + 1s));
}

TEST_F(Sharing, RidesOutOneStallButNotABusySpell) {
  loop(1h, 2h);
  loop(50ms, 20us);
  EXPECT_TRUE(account.worth_sharing(now));
  for (int i = 0; i < 4; ++i) loop(50ms, 20us);
  EXPECT_FALSE(account.worth_sharing(now));
}

}  // namespace
}  // namespace regard::cpu
