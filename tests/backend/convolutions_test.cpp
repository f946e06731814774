#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/cpu.h"
#include "backend/reference/reference.h"
#include "base/random.h"
#include "support/devices.h"

namespace regard::testing {
namespace {

TEST(ImageNetwork, EqualsItsPlainTwinAtOddSizes) {
  if (!kHasOneDnn) GTEST_SKIP() << "this build has no oneDNN";
  constexpr int kSide = 21;
  Random random(1);
  std::vector<std::vector<float>> memory;
  const auto filled = [&](int rows, int cols) {
    std::vector<float>& values = memory.emplace_back(rows * cols);
    for (float& value : values) value = static_cast<float>(random.uniform() - 0.5);
    return Tensor{reinterpret_cast<std::byte*>(values.data()), rows, cols, cols, DType::f32};
  };
  const std::vector<ImageStep> steps{{0, 1, 7, 2, filled(19, 3 * 49), filled(1, 19), false, true},
                                     {1, 0, 3, 2},
                                     {0, 2, 3, 2, filled(5, 19 * 9), filled(1, 5), false, true},
                                     {0, 1, 1, 2, filled(33, 19), filled(1, 33)},
                                     {2, 1, 1, 1, filled(33, 5), filled(1, 33), true, true}};
  const Tensor picture = filled(1, kSide * kSide * 3);
  const std::span<const float> pixels(picture.row(0), picture.size());

  std::vector<std::byte> scratch;
  const std::vector<float> expected =
      make_reference_image_network(steps, kSide)->run(pixels, scratch);
  ASSERT_EQ(expected.size(), 3 * 3 * 33);
  const float largest = std::ranges::max(expected);
  ASSERT_GT(largest, 1);
  for (const bool bf16 : {false, has_bf16_instructions()}) {
    const std::vector<float> actual =
        make_cpu_image_network(steps, kSide, bf16)->run(pixels, scratch);
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_NEAR(actual[i], expected[i], (bf16 ? 2e-2 : 1e-5) * largest);
    }
  }
}

}  // namespace
}  // namespace regard::testing
