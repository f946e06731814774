#include <gtest/gtest.h>

#include <cmath>

namespace regard::os {
namespace {

// On Windows these are ours. Each argument is volatile, or the compiler would give the answer.
TEST(Logarithms, HoldNearZeroAndAtTheEnds) {
  const auto at = [](double x) {
    const volatile double hidden = x;
    return hidden;
  };
  EXPECT_DOUBLE_EQ(std::log1p(at(1e-10)), 9.9999999995e-11);
  EXPECT_EQ(std::log1p(at(1e-300)), 1e-300);
  EXPECT_DOUBLE_EQ(std::log1p(at(1)), 0.6931471805599453);
  EXPECT_EQ(std::log1p(at(-1)), -INFINITY);
  EXPECT_EQ(std::log1p(at(INFINITY)), INFINITY);
  EXPECT_EQ(std::log(at(0)), -INFINITY);
  EXPECT_EQ(std::exp(at(-INFINITY)), 0);
  EXPECT_EQ(std::exp(at(-1e30)), 0);
  EXPECT_EQ(std::exp(at(1e30)), INFINITY);
  EXPECT_FLOAT_EQ(std::exp(static_cast<float>(at(1))), 2.7182817F);
}

}  // namespace
}  // namespace regard::os
