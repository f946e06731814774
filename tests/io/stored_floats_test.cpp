#include "io/safetensors.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

namespace regard {
namespace {

float value_of_half(uint16_t bits) {
  float value = 0;
  read_floats({&value, 1}, StoredType::f16, std::as_bytes(std::span(&bits, 1)));
  return value;
}

uint16_t half_of(float value) {
  uint16_t bits = 0;
  std::memcpy(&bits, as_halves({&value, 1}).data(), sizeof(bits));
  return bits;
}

TEST(Halves, HaveTheValuesThatIeeeGivesThem) {
  EXPECT_EQ(value_of_half(0x3C00), 1);
  EXPECT_EQ(value_of_half(0xC100), -2.5);
  EXPECT_EQ(value_of_half(0x0001), 0x1p-24F);
  EXPECT_EQ(value_of_half(0x0400), 0x1p-14F);
  EXPECT_EQ(value_of_half(0x7BFF), 65504);
  EXPECT_EQ(value_of_half(0xFC00), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of_half(half_of(NAN))));
}

TEST(Halves, ComeBackAndATieGoesToTheEvenOne) {
  for (uint16_t bits = 1; bits < 0x7BFF; ++bits) {
    const float value = value_of_half(bits);
    const float tie = (value + value_of_half(bits + 1)) / 2;
    ASSERT_EQ(half_of(value), bits);
    ASSERT_EQ(half_of(-value), bits | 0x8000);
    ASSERT_EQ(half_of(tie), bits + bits % 2);
    ASSERT_EQ(half_of(std::nextafter(tie, 0.0F)), bits);
  }
}

TEST(Halves, StopAtTheLargestAndAtZero) {
  EXPECT_EQ(half_of(1e30F), 0x7BFF);
  EXPECT_EQ(half_of(-INFINITY), 0xFBFF);
  EXPECT_EQ(half_of(1e-40F), 0);
}

}  // namespace
}  // namespace regard
