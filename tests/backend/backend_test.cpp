#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cstring>
#include <limits>
#include <typeinfo>

#include "backend/cpu/team.h"
#include "backend/twins.h"
#include "regard/error.h"
#include "tensor/arena.h"

namespace regard::testing {

INSTANTIATE_TEST_SUITE_P(, Tuned, ::testing::ValuesIn(instruction_sets()), DeviceName());
INSTANTIATE_TEST_SUITE_P(, TunedCpu, ::testing::ValuesIn(instruction_sets()), DeviceName());
INSTANTIATE_TEST_SUITE_P(Gpu, Tuned, ::testing::ValuesIn(gpus()), DeviceName());

namespace {

class InstructionSet : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, InstructionSet, ::testing::ValuesIn(instruction_sets()), DeviceName());

// Highway compiles each instruction set's classes into a namespace of its own.
TEST_P(InstructionSet, ChoosesTheKernels) {
  const auto type_of = [](const auto& kernels) { return std::string(typeid(kernels).name()); };
  const Backend chosen = tuned();
  const Backend best = make_cpu_backend({.precision = Precision::fp32});
  const bool is_best = GetParam() == instruction_sets().front();
  EXPECT_EQ(type_of(*chosen.cells) == type_of(*best.cells), is_best);
  EXPECT_EQ(type_of(*chosen.updates) == type_of(*best.updates), is_best);
  EXPECT_EQ(chosen.description, GetParam() + ", fp32, 1 thread");
}

TEST(CpuBackend, RefusesAnUnknownInstructionSet) {
  EXPECT_THROW(make_cpu_backend({.instruction_set = "MMX"}), InputError);
  EXPECT_THAT(make_cpu_backend({}).description, ::testing::StartsWith(instruction_sets().front()));
}

TEST(CpuBackend, RunsWhereHighwayKnowsNoInstructionSet) {
  hwy::SetSupportedTargetsForTest(HWY_WASM);
  const std::vector<std::string> sets = instruction_sets();
  const Backend backend = make_cpu_backend({.precision = Precision::fp32});
  hwy::SetSupportedTargetsForTest(0);

  ASSERT_EQ(sets.size(), 1);
  EXPECT_EQ(backend.description, sets.front() + ", fp32, 1 thread");
  Tensors t;
  const Tensor y = t.random(1, 5);
  backend.cells->tanh(y, t.filled(1, 5, 1));
  EXPECT_TRUE(holds(y, std::vector(5, std::tanh(1.0))));
}

#if defined(__aarch64__)
TEST(CpuBackend, UsesNeonOnArm) {
  EXPECT_THAT(make_cpu_backend({}).description, ::testing::StartsWith("NEON"));
}
#endif

TEST(Team, VisitsEachItemOnce) {
  for (const int count : {0, 1, 2, 3, 100}) {
    std::vector<int> visits(count);
    cpu::Team(3).for_each(count, 1'000'000, [&](int i) { ++visits[i]; });
    EXPECT_EQ(visits, std::vector(count, 1));
  }
}

TEST(Team, LeavesTheCallersSubnormalsAlone) {
  cpu::Team(1).for_each(1, 1, [](int /*i*/) {});
  const volatile float smallest = std::numeric_limits<float>::min();
  EXPECT_GT(smallest / 2, 0);
}

std::vector<std::byte*> fill(Arena& arena) {
  std::vector<std::byte*> places;
  for (const size_t bytes : {1, 100'000, 700'000, 65, 300'000}) {
    places.push_back(arena.allocate(bytes));
    std::memset(places.back(), static_cast<int>(places.size()), bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(places.back()) % kCacheLine, 0);
  }
  for (size_t i = 0; i < places.size(); ++i) EXPECT_EQ(*places[i], std::byte(i + 1));
  arena.reset();
  return places;
}

TEST(Arena, ServesLaterPassesFromOneBlock) {
  Arena arena;
  fill(arena);
  const std::vector<std::byte*> second = fill(arena);
  EXPECT_EQ(second.back() - second.front(), 64 + 100'032 + 700'032 + 128);
  EXPECT_EQ(fill(arena), second);
}

TEST(Arena, HandsOutAgainOnlyWhatFollowsAMark) {
  Arena arena;
  for (int pass = 0; pass < 2; ++pass) {
    arena.reset();
    const std::byte* kept = arena.allocate(64);
    const Arena::Mark mark = arena.here();
    const std::byte* passing = arena.allocate(1 << 20);  // at first in a block of its own
    arena.rewind(mark);
    const std::byte* next = arena.allocate(64);
    EXPECT_EQ(next, kept + 64);
    EXPECT_EQ(next == passing, pass == 1);
  }
}

TEST(Arena, StartsLongRowsOnCacheLinesThatDoNotCompete) {
  Arena arena;
  EXPECT_EQ(arena.tensor(2, 3, DType::f32).stride, 3);
  EXPECT_EQ(arena.tensor(2, 17, DType::f32).stride, 32);
  EXPECT_EQ(arena.tensor(2, 9, DType::f64).stride, 16);
  EXPECT_EQ(arena.tensor(2, 512, DType::f32).stride, 528);
}

}  // namespace
}  // namespace regard::testing
