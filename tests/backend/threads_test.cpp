#include "backend/cpu/threads.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace regard::cpu {
namespace {

// Each worker waits for all the others, which ends only if they run at once.
std::vector<int> meet(int threads) {
  std::vector<int> seen(threads);
  std::atomic<int> arrived = 0;
  run_on_threads(threads, [&](int worker, int workers) {
    for (++arrived; arrived < workers;) std::this_thread::yield();
    seen[worker] += workers;
  });
  return seen;
}

TEST(Threads, RunAtOnceAsTeamsGrowShrinkAndSleep) {
  for (const int threads : {2, 5, 1, 3, 5}) {
    EXPECT_EQ(meet(threads), std::vector(threads, threads));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

TEST(Threads, ServeSeveralCallers) {
  const auto call = [] {
    for (int i = 0; i < 20; ++i) EXPECT_EQ(meet(2), std::vector(2, 2));
  };
  std::thread other(call);
  call();
  other.join();
}

TEST(Threads, StartNoMoreFromAWorker) {
  std::atomic<int> inner = 0;
  run_on_threads(2,
                 [&](int, int) { run_on_threads(3, [&](int, int workers) { inner += workers; }); });
  EXPECT_EQ(inner, 2);
}

}  // namespace
}  // namespace regard::cpu
