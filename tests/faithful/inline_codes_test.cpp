#include "faithful/inline_codes.h"

#include <gtest/gtest.h>

namespace regard::testing {
namespace {

// `sources` has the source slot of each target slot, or -1.
std::string placed(std::string_view segment, std::string_view translation,
                   const std::vector<int>& sources) {
  std::vector<AttentionRow> attention;
  attention.reserve(sources.size());
  for (const int source : sources)
    attention.push_back(source >= 0 ? AttentionRow{source, {1}} : AttentionRow());
  return place_codes(strip_codes(segment), translation, attention);
}

TEST(InlineCodes, FollowTheirWords) {
  EXPECT_EQ(placed("a <g1>red</g1> <g2>car</g2>.", "une voiture rouge.", {0, 2, 1, 3}),
            "une <g2>voiture</g2> <g1>rouge</g1>.");
  EXPECT_EQ(placed("a <g1>red <g2>car</g2></g1>.", "une voiture très rouge.", {0, 2, -1, 1, 3}),
            "une <g1><g2>voiture</g2> très rouge</g1>.");
  EXPECT_EQ(placed("a <g1>red</g1> car", "一辆红车", {0, 0, 1, 2}), "一辆<g1>红</g1>车");
}

TEST(InlineCodes, StayInOnePieceAndAroundAWord) {
  EXPECT_EQ(
      placed("he <g1>gave up</g1> the old plan", "er gab den alten Plan auf", {0, 1, 3, 4, 5, 2}),
      "er <g1>gab</g1> den alten Plan auf");
  EXPECT_EQ(placed("do <g1>not</g1> go", "geh nie fort", {0, -1, 2}), "geh <g1>nie</g1> fort");
  EXPECT_EQ(placed("<g1>dog</g1> <g2>lead</g2>", "Hundeleine", {0}),
            "<g1>Hundeleine</g1><g2></g2>");
}

TEST(InlineCodes, NeverCutASpanUnlessTheSourceDid) {
  EXPECT_EQ(placed("see <g1>it</g1> now", "siehe http://a.b/c jetzt", {0, 1, 2}),
            "siehe <g1>http://a.b/c</g1> jetzt");
  EXPECT_EQ(placed("drink H<g1>2</g1>O", "H2O trinken", {1, 0}), "H<g1>2</g1>O trinken");
}

TEST(InlineCodes, TakeEachPlaceholderAsOneSlot) {
  for (const std::string whole : {"%<PRIu64>", "%2$*1$d", "%5.1f%%", "%<a%>", ":smile:", ":name",
                                  "$t(a.b)", "@:a.b", "--dog=FILE", "-a"})
    EXPECT_EQ(split_slots("a " + whole + " b").size(), 3) << whole;
}

TEST(InlineCodes, ThatStandAloneGoWithTheirNeighbours) {
  EXPECT_EQ(placed("red<m1/> car goes", "voiture rouge va", {1, 0, 2}), "voiture rouge<m1/> va");
  EXPECT_EQ(placed("press <x1/> now", "drücke jetzt", {0, 1}), "drücke <x1/> jetzt");
  EXPECT_EQ(placed("press <x1/>", "drücke", {0}), "drücke <x1/>");
  EXPECT_EQ(placed("aa bb <n1/>cc dd", "ww, xx yy zz", {3, -1, 2, 1, 0}), "ww, xx <n1/>yy zz");
}

}  // namespace
}  // namespace regard::testing
