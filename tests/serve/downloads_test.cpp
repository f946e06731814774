#include "serve/downloads.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/refusal.h"

namespace regard::serve {
namespace {

bool has(Downloads& downloads, const std::string& id,
         Downloads::Clock::time_point now = Downloads::Clock::now()) {
  return testing::refusal([&] { downloads.find(id, now); }) == "accepted";
}

TEST(Downloads, AreBoundedInAgeNumberAndSize) {
  Downloads downloads;
  const auto now = Downloads::Clock::now();
  const std::string old = downloads.add("a", "1", now);
  EXPECT_TRUE(has(downloads, old, now + Downloads::kLongestWait));
  EXPECT_FALSE(has(downloads, old, now + Downloads::kLongestWait + std::chrono::seconds(1)));

  const std::string first = downloads.add("a", "1"), second = downloads.add("a", "2");
  for (size_t i = 1; i < Downloads::kMostFiles; ++i) downloads.add("a", "");
  EXPECT_FALSE(has(downloads, first));
  EXPECT_EQ(downloads.find(second).body, "2");

  const std::string small = downloads.add("a", "1");
  downloads.add("a", std::string(Downloads::kMostBytes, 'x'));
  EXPECT_FALSE(has(downloads, small));
}

TEST(Downloads, TakeOnlyAFewUploadsAtOnce) {
  Downloads downloads;
  std::vector<std::shared_ptr<void>> places(Downloads::kMostUploads);
  for (auto& place : places) place = downloads.reserve();
  EXPECT_THAT(testing::refusal([&] { downloads.reserve(); }), ::testing::HasSubstr("busy"));
  places.pop_back();
  EXPECT_NE(downloads.reserve(), nullptr);
}

TEST(Downloads, KeepANameOutOfPathsAndHeaders) {
  Downloads downloads;
  EXPECT_EQ(downloads.find(downloads.add("../..\\ü\r\n\".po", "")).headers.at(0).second,
            "attachment; filename*=UTF-8''%C3%BC%0D%0A%22.po");
}

}  // namespace
}  // namespace regard::serve
