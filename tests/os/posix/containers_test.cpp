#include "os/posix/containers.h"

#include <gtest/gtest.h>

#include "support/scratch.h"

namespace regard::os {
namespace {

class Container : public ::testing::Test {
 protected:
  void put(const std::string& name, std::string_view contents) {
    std::filesystem::create_directories(std::filesystem::path(root_.path(name)).parent_path());
    root_.write(name, contents);
  }
  ContainerLimits limits() const { return container_limits(root_.path("")); }

  testing::Scratch root_;
};

TEST_F(Container, HasNoLimitsWithoutControlGroups) {
  EXPECT_FALSE(limits().cores);
  EXPECT_FALSE(limits().memory_bytes);
}

TEST_F(Container, TakesTheTightestLimitOfAnyAncestor) {
  put("proc/self/cgroup", "0::/pod/job\n");
  put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  put("sys/fs/cgroup/pod/memory.max", "4096\n");
  put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/pod/job/memory.max", "1024\n");
  EXPECT_EQ(limits().cores, 2.5);
  EXPECT_EQ(limits().memory_bytes, 1024U);
}

TEST_F(Container, ReadsVersionOneMountedAtItsOwnGroup) {
  put("proc/self/cgroup", "4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "2048\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(limits().cores);
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(limits().cores, 0.5);
  EXPECT_EQ(limits().memory_bytes, 2048U);
}

}  // namespace
}  // namespace regard::os
