#include "report/heat_maps.h"

#include <gmock/gmock.h>

#include <cmath>

#include "regard/error.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Tokens = std::vector<std::string>;

std::string draw_blank(const Tokens& source, const Tokens& target) {
  return draw_attention(source, target,
                        std::vector(target.size(), std::vector<float>(source.size())));
}

TEST(TerminalHeatMap, WordsMakeAStaircase) {
  const std::string map = draw_attention(Tokens{"a", "red", "hat"}, Tokens{"ein", "roter", "Hut"},
                                         {{0.9, 0.1, 0}, {0.2, 0.5, 0.3}, {NAN, 0.01, 0.99}});
  EXPECT_EQ('\n' + map, R"(
       a
       │ red
       │ │ hat
      ┌┴─┴─┴─┐
  ein ┤██░░· │
roter ┤▒▒▓▓▒▒│
  Hut ┤· · ██│
      └──────┘
       from  ░░ 5%  ▒▒ 20%  ▓▓ 40%  ██ 70%
)");
}

TEST(TerminalHeatMap, CharactersStayOnOneLine) {
  EXPECT_THAT(draw_blank({"3", " ", "月", "e\u0301", "</s>"}, {"x"}),
              StartsWith("   3 ␣ 月e\u0301 </s>\n  ┌┴─┴─┴─┴─┴─┐\n"));
  EXPECT_THAT(draw_blank({"a", "<unk>", "b", "c"}, {"x"}), StartsWith("     <unk>\n   a │ b c\n"));
}

TEST(TerminalHeatMap, AlignsWideAndCombiningCharacters) {
  EXPECT_THAT(draw_blank({"x"}, {"日本", "e\u0301", "\u0301", "\u1112\u1161\u11ab"}),
              HasSubstr("\n日本 ┤· │\n   e\u0301 ┤· │\n   ◌\u0301 ┤· │\n  \u1112\u1161\u11ab ┤"));
}

TEST(TerminalHeatMap, NoTokenCanCommandTheTerminal) {
  const std::string right_to_left_override{'\xe2', '\x80', '\xae'};
  EXPECT_THAT(draw_blank({"x"}, {"\x1b[2J\n\u009b\u2028\xff" + right_to_left_override}),
              HasSubstr("\n␛[2J␊\uFFFD\uFFFD\uFFFD\uFFFD ┤"));
}

TEST(TerminalHeatMap, ShortensALongToken) {
  EXPECT_THAT(draw_blank({"x"}, {std::string(500, 'a')}),
              HasSubstr('\n' + std::string(23, 'a') + "… ┤"));
}

TEST(TerminalHeatMap, NeedsAWeightForEveryPair) {
  EXPECT_EQ(draw_blank({}, {"x"}), "");
  EXPECT_THROW(draw_attention(Tokens{"a", "b"}, Tokens{"x"}, {{1}}), Error);
  EXPECT_THROW(draw_attention(Tokens{"a"}, Tokens{"x"}, {}), Error);
}

}  // namespace
}  // namespace regard
