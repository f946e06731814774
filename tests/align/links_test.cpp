#include "align/links.h"

#include <gtest/gtest.h>

#include "regard/error.h"

namespace regard {
namespace {

TEST(Links, AreReadInAnyOrderAndWrittenSorted) {
  const GradedLinks links = parse_links(" 10-2\t0p1, 2?2 0-0 0-0 3P4 ");
  EXPECT_EQ(to_pharaoh(links.sure), "0-0 10-2");
  EXPECT_EQ(to_pharaoh(links), "0-0 0p1 2p2 3p4 10-2");
}

TEST(Links, FollowTheLastBarsOfATranslation) {
  EXPECT_EQ(to_pharaoh(parse_links("9-9 ||| x ||| 1-0")), "1-0");
}

TEST(Links, RefuseAnythingElse) {
  for (const char* line : {"1", "1-", "-1", "1--2", "1-2-3", "a-b", "1-99999999999", "+1-2"}) {
    EXPECT_THROW(parse_links(line), InputError) << line;
  }
}

}  // namespace
}  // namespace regard
