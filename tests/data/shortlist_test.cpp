#include "data/shortlist_learning.h"

#include <gmock/gmock.h>

namespace regard {
namespace {

using ::testing::Contains;
using ::testing::Not;

constexpr int kSize = 1200;
constexpr Token kArticle = 2;

// Source token s means target token s + shift, and every target opens with an article.
Corpus word_for_word(int shift) {
  Corpus corpus;
  for (Token a = 3; a < 1000; ++a) {
    for (const Token b : {3 + a * 7 % 997, 3 + a * 13 % 997}) {
      corpus.push_back({std::vector{a, b}, std::vector{kArticle, a + shift, b + shift}});
    }
  }
  return corpus;
}

std::vector<Token> candidates(const Shortlist& list, Token source) {
  std::vector<Token> tokens;
  list.add_candidates(tokens, {&source, 1});
  return tokens;
}

TEST(Shortlist, HoldsCommonTokensAndTranslationsButNotTheRest) {
  const Shortlist list = learn_shortlist(word_for_word(100), kSize, kSize);
  EXPECT_EQ(list.common.front(), kArticle);
  EXPECT_EQ(list.partners[700 * list.width], 800);
  EXPECT_THAT(candidates(list, 700), Not(Contains(801)));
  EXPECT_EQ(candidates(list, kSize + 5), list.common);
}

TEST(Shortlist, KeepsWhatAnEarlierOneKnew) {
  const Shortlist earlier = learn_shortlist(word_for_word(100), kSize, kSize);
  const Shortlist list = learn_shortlist(word_for_word(200), kSize + 1, kSize, earlier);
  EXPECT_THAT(candidates(list, 700), ::testing::IsSupersetOf({800, 900}));
}

TEST(Shortlist, IsNotMadeIfFewSourceTokensSpellManyTargets) {
  Corpus spelt;
  for (Token t = 2; t < kSize; ++t)
    spelt.push_back({std::vector{2 + t % 35, 2 + t / 35}, std::vector{t}});
  for (Token t = 2; t < kSize; ++t) spelt.push_back({std::vector{2 + t % 5}, std::vector{t}});
  EXPECT_TRUE(learn_shortlist(spelt, 40, kSize).empty());
}

TEST(Shortlist, IsNotMadeForASmallVocabulary) {
  EXPECT_TRUE(learn_shortlist(word_for_word(0), kSize, 999).empty());
}

}  // namespace
}  // namespace regard
