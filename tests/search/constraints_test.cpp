#include "search/constraints.h"

#include <gmock/gmock.h>

namespace regard::testing {
namespace {

using ::testing::ElementsAre;

TEST(Constraints, TagsStayNestedAndOtherSpansAreFree) {
  // <a> <b> </b> </a> 47
  const Constraints constraints{
      .required = {{.token = 10, .is_tag = true, .partner = 3},
                   {.token = 11, .is_tag = true, .parent = 0, .partner = 2},
                   {.token = 12, .is_tag = true, .parent = 0, .partner = 1},
                   {.token = 13, .is_tag = true, .partner = 0},
                   {.token = 14}}};
  Fulfilment written(constraints);
  for (const Token token : {10, 11, 12, 13}) {
    EXPECT_THAT(written.due(), ElementsAre(token, 14));
    written.write(token);
  }
  EXPECT_EQ(written.owed(), 1);
  EXPECT_FALSE(written.allows(10));
}

TEST(Constraints, PositionalPlaceholdersKeepTheirOrder) {
  const Constraints constraints{.required = {{.token = 10}, {.token = 11, .after = 0}}};
  EXPECT_THAT(Fulfilment(constraints).due(), ElementsAre(10));
}

TEST(Constraints, AStrictSearchCompletesNoRepeat) {
  const Constraints constraints{.shortest_banned_repeat = 1, .banned = {7}};
  Fulfilment written(constraints);
  for (const Token token : {2, 3, 4, 2, 3}) written.write(token);
  for (const Token token : {3, 4, 7}) EXPECT_FALSE(written.allows(token));
  EXPECT_TRUE(written.allows(2));
}

}  // namespace
}  // namespace regard::testing
