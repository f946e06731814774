#include "align/alignment.h"

#include <gtest/gtest.h>

namespace regard {
namespace {

// Each row gives all its weight to one position.
UnitAttention pointing_at(const std::vector<int>& positions) {
  UnitAttention attention;
  for (const int position : positions) attention.push_back({position, {1}});
  return attention;
}

TEST(TwoWayLinks, GrowFromAgreementTowardsEitherDirection) {
  const UnitAttention forward = pointing_at({0, 0, 1, 0, 5});
  const UnitAttention backward = pointing_at({0, 2, 2, 2, 0, 0});
  const auto links = [&](Combination how) {
    return to_pharaoh(combine_links(forward, backward, how, 0));
  };
  EXPECT_EQ(links(Combination::intersection), "0-0 1-2");
  EXPECT_EQ(links(Combination::grow_diagonal), "0-0 0-1 0-3 1-2 2-2 3-2");
  EXPECT_EQ(links(Combination::grow_diagonal_final), "0-0 0-1 0-3 1-2 2-2 3-2 5-4");
  EXPECT_EQ(links(Combination::either), "0-0 0-1 0-3 1-2 2-2 3-2 4-0 5-0 5-4");
}

TEST(TwoWayLinks, TheMeanNeedsNeitherDirectionsBestNorItsWindow) {
  const UnitAttention forward{{0, {0.6, 0.4}}, {1, {0.2}}};
  const UnitAttention backward{{1, {0.9}}, {0, {0.5, 0.5}}};
  const auto links = [&](double least) {
    return to_pharaoh(combine_links(forward, backward, Combination::mean, least));
  };
  EXPECT_EQ(links(0.44), "0-1 1-0");
  EXPECT_EQ(links(0.25), "0-0 0-1 1-0 1-1");
  EXPECT_EQ(to_pharaoh(combine_links(forward, backward, Combination::geometric_mean, 0.3)),
            "1-0 1-1");
  EXPECT_EQ(to_pharaoh(combine_links(forward, {}, Combination::mean, 0.25)), "0-0");
}

}  // namespace
}  // namespace regard
