#include "report/heat_maps.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/fail.h"
#include "base/unicode.h"
#include "tokenize/shown_tokens.h"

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

// A token as it is shown.
struct Label {
  explicit Label(const std::string& token) {
    const std::string visible = made_visible(token);
    for (const std::string_view character : split_characters(visible)) {
      const bool fits = cells + cells_of(character) < kMostLabelCells;
      append(fits ? character : "…");
      if (!fits) break;
    }
  }

  void append(std::string_view character) {
    text += character;
    cells += cells_of(character);
    if (cells_of(character) > 0) ++characters;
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
