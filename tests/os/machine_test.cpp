#include "os/machine.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>
#include <vector>

namespace regard::os {
namespace {

#ifdef __linux__
TEST(Machine, ThreadsFollowAffinity) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_threads(), 1);
  }).join();
}
#endif

TEST(Machine, CountsMemoryInBytes) {
  std::vector<char> block(size_t{32} << 20, 1);
  prefer_huge_pages(block.data() + 1, block.size() - 1);
  prefer_huge_pages(nullptr, 0);
  EXPECT_GE(peak_memory_bytes(), block.size());
  EXPECT_LT(peak_memory_bytes(), usable_memory_bytes());
}

}  // namespace
}  // namespace regard::os
