#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/cpu/team.h"

namespace regard {
namespace {

TEST(Team, WorksOnBothSidesOfAFork) {
  const cpu::Team team(3);
  const auto does_its_jobs = [&] {
    std::vector<int> done(5);
    team.run_jobs(5, [&](int job, int /*worker*/) { ++done[job]; });
    return done == std::vector(5, 1);
  };
  ASSERT_TRUE(does_its_jobs());
  const pid_t child = fork();
  if (child == 0) _exit(does_its_jobs() ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(does_its_jobs());
}

}  // namespace
}  // namespace regard
