#include "metrics/evaluation/by_length.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace regard {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

TEST(ByLength, BucketsEndAtMultiplesOfTheStepAndNoneIsEmpty) {
  const std::vector<std::string> sources{"a b c", "a  b ", "a b c d e f g", "a", "a b c d"};
  const std::vector<LengthBucket> buckets = bucket_by_length(sources, 2);
  ASSERT_THAT(buckets,
              ElementsAre(FieldsAre(1, 2, ElementsAre(1, 3)), FieldsAre(3, 4, ElementsAre(0, 4)),
                          FieldsAre(7, 8, ElementsAre(2))));

  const std::vector<Statistics> corpus{{10}, {11}, {12}, {13}, {14}};
  EXPECT_THAT(buckets[1].select(corpus), ElementsAre(corpus[0], corpus[4]));
}

TEST(ByLength, BlankSourcesJoinTheFirstBucket) {
  const std::vector<std::string> sources{"", "a"};
  EXPECT_THAT(bucket_by_length(sources, 10), ElementsAre(FieldsAre(0, 10, ElementsAre(0, 1))));
}

}  // namespace
}  // namespace regard
