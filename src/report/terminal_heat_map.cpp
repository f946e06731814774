#include "report/terminal_heat_map.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/fail.h"

namespace regard {
namespace {

// Two cells are about square, and hold one character of any script.
constexpr int kColumnCells = 2;
constexpr int kMostLabelCells = 24;

struct Shade {
  float least_weight;
  std::string_view cells;
};
constexpr std::array<Shade, 4> kShades{{{0.05F, "░░"}, {0.2F, "▒▒"}, {0.4F, "▓▓"}, {0.7F, "██"}}};

std::string_view shade_of(float weight) {
  std::string_view cells = "· ";
  for (const Shade& shade : kShades) {
    if (weight >= shade.least_weight) cells = shade.cells;
  }
  return cells;
}

bool has_category(UChar32 c, uint32_t mask) { return (U_GET_GC_MASK(c) & mask) != 0; }

// A stand-in for a character that would be invisible, or that a terminal would obey.
UChar32 made_visible(UChar32 c) {
  if (c < ' ') return U'␀' + c;
  if (has_category(c, U_GC_ZS_MASK)) return U'␣';
  if (u_hasBinaryProperty(c, UCHAR_JOIN_CONTROL)) return c;  // part of the spelling
  return has_category(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_Z_MASK) ? U'\uFFFD' : c;
}

int cells_of(UChar32 c) {
  const int jamo = u_getIntPropertyValue(c, UCHAR_HANGUL_SYLLABLE_TYPE);
  if (has_category(c, U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK) || jamo == U_HST_VOWEL_JAMO ||
      jamo == U_HST_TRAILING_JAMO) {
    return 0;
  }
  const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

// A token as it is shown.
struct Label {
  explicit Label(const std::string& token) {
    const icu::UnicodeString given = icu::UnicodeString::fromUTF8(token);
    for (int32_t i = 0; i < given.length(); i = given.moveIndex32(i, 1)) {
      const UChar32 c = made_visible(given.char32At(i));
      // A mark with no letter of its own would settle on the frame.
      if (i == 0 && cells_of(c) == 0) append(U'◌');
      if (cells + cells_of(c) >= kMostLabelCells) {
        append(U'…');
        break;
      }
      append(c);
    }
  }

  void append(UChar32 c) {
    icu::UnicodeString(c).toUTF8String(text);
    cells += cells_of(c);
    if (cells_of(c) > 0) ++characters;
  }

  bool is_single() const { return characters <= 1; }

  std::string text;
  int cells = 0;
  int characters = 0;  // marks aside
};

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

// How many lines above the map each source label stands. A label runs on to the right, so it must
// pass over the guide lines there. Words make a full staircase, which reads from the top down;
// text spelt out in characters stays on one line, and only its longer tokens are lifted.
std::vector<int> label_heights(std::span<const Label> labels) {
  const bool spelt_out = 2 * std::ranges::count_if(labels, &Label::is_single) > std::ssize(labels);
  std::vector<int> heights(labels.size());
  for (size_t i = labels.size(); i-- > 0;) {
    if (spelt_out && labels[i].is_single()) continue;
    const size_t covered = spelt_out ? labels[i].cells / kColumnCells : 1;
    for (size_t j = i + 1; j <= i + covered && j < labels.size(); ++j) {
      heights[i] = std::max(heights[i], heights[j] + 1);
    }
  }
  return heights;
}

std::string draw_source_labels(std::span<const Label> labels, int margin) {
  const std::vector<int> heights = label_heights(labels);
  std::string text;
  for (int height = std::ranges::max(heights); height >= 0; --height) {
    int cells = 0;
    for (int i = 0; i < std::ssize(labels); ++i) {
      if (heights[i] < height) continue;
      const int start = margin + i * kColumnCells;
      text += repeat(" ", start - cells);
      text += heights[i] == height ? labels[i].text : "│";
      cells = start + (heights[i] == height ? labels[i].cells : 1);
    }
    text += '\n';
  }
  return text;
}

std::string draw_legend(int margin) {
  std::string text = repeat(" ", margin) + "from";
  for (const Shade& shade : kShades) {
    text += fmt::format("  {} {:.0f}%", shade.cells, 100 * shade.least_weight);
  }
  return text + '\n';
}

}  // namespace

std::string draw_attention(std::span<const std::string> source_tokens,
                           std::span<const std::string> target_tokens,
                           const std::vector<std::vector<float>>& weights) {
  const auto is_full = [&](const auto& row) { return row.size() == source_tokens.size(); };
  if (weights.size() != target_tokens.size() || !std::ranges::all_of(weights, is_full)) {
    fail("a heat map of {} target and {} source tokens needs a weight for every pair of them",
         target_tokens.size(), source_tokens.size());
  }
  if (source_tokens.empty() || target_tokens.empty()) return "";

  const std::vector<Label> source(source_tokens.begin(), source_tokens.end());
  const std::vector<Label> target(target_tokens.begin(), target_tokens.end());
  const int side = std::ranges::max(target, {}, &Label::cells).cells;
  const int columns = static_cast<int>(source.size());
  const std::string indent = repeat(" ", side + 1);

  std::string text = draw_source_labels(source, side + 2);
  text += indent + "┌" + repeat("┴─", columns) + "┐\n";
  for (size_t row = 0; row < target.size(); ++row) {
    text += repeat(" ", side - target[row].cells) + target[row].text + " ┤";
    for (const float weight : weights[row]) text += shade_of(weight);
    text += "│\n";
  }
  text += indent + "└" + repeat("──", columns) + "┘\n";
  return text + draw_legend(side + 2);
}

}  // namespace regard
