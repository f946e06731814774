#include "metrics/advice.h"

#include <gtest/gtest.h>

namespace regard {
namespace {

std::vector<std::string> mixture(size_t tokenized, size_t plain) {
  std::vector<std::string> lines(tokenized, "It rains . ");
  lines.resize(tokenized + plain, "It rains.");
  return lines;
}

TEST(Advice, TokenizedTextIsAHundredLinesOrMostOfASmallFile) {
  EXPECT_TRUE(looks_tokenized(mixture(100, 900)));
  EXPECT_FALSE(looks_tokenized(mixture(99, 900)));
  EXPECT_TRUE(looks_tokenized(mixture(15, 5)));
  EXPECT_FALSE(looks_tokenized(mixture(2, 0)));
}

TEST(Advice, ChineseIsNoticedUnlessAlreadySegmented) {
  EXPECT_TRUE(looks_like_unspaced_chinese({{"我们用GPU训练模型。"}, {"今天下雨了。"}}));
  EXPECT_FALSE(looks_like_unspaced_chinese({{"我们 用 GPU 训练 模型 。"}}));
  EXPECT_FALSE(looks_like_unspaced_chinese({{"Beijing is written 北京."}}));
  EXPECT_FALSE(looks_like_unspaced_chinese({{"きょうは雨がふっています。"}}));
  EXPECT_FALSE(looks_like_unspaced_chinese({{""}}));
}

}  // namespace
}  // namespace regard
