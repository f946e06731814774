#include "progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace regard::cli {
namespace {

constexpr int kLeastBarCells = 8;
constexpr int kMostBarCells = 30;
// Room for the figures, so that the bar keeps its length as they gain digits.
constexpr int kFigureCells = 70;

double fraction_done(const Progress& now) {
  return now.fraction > 0 ? std::min(now.fraction, 1.0) : 0;
}

std::string time_left(double seconds) {
  constexpr double kBeyondEstimate = 1e9;
  if (std::isnan(seconds) || seconds < 0 || seconds >= kBeyondEstimate) return "?";
  const auto whole = static_cast<int>(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

struct Figure {
  std::string text;
  int importance;
};

std::vector<Figure> figures_of(const Progress& now) {
  const Figure done{fmt::format("{:3}%", static_cast<int>(100 * fraction_done(now))), 5};
  const Figure left{time_left(now.seconds_left) + " left", 4};
  if (!now.unit.empty()) return {done, {fmt::format("{} {}", now.step, now.unit), 0}, left};
  return {done,
          {fmt::format("epoch {}", now.epoch), 1},
          {fmt::format("step {}", now.step), 0},
          {fmt::format("loss {:.3f}", now.loss), 3},
          {fmt::format("{:.0f} tokens/s", now.target_tokens_per_second), 2},
          left};
}

std::string join(const std::vector<Figure>& figures) {
  std::string text;
  for (const Figure& figure : figures) text += (text.empty() ? "" : "  ") + figure.text;
  return text;
}

}  // namespace

std::string progress_bar(const Progress& now, int width) {
  const int cells = std::clamp(width - kFigureCells, kLeastBarCells, kMostBarCells);
  std::vector<Figure> figures = figures_of(now);
  while (cells + 1 + std::ssize(join(figures)) > width) {
    if (figures.size() == 1) return join(figures).substr(0, std::max(width, 0));
    figures.erase(std::ranges::min_element(figures, {}, &Figure::importance));
  }
  const int filled = static_cast<int>(cells * fraction_done(now));
  std::string bar;
  for (int cell = 0; cell < cells; ++cell) bar += cell < filled ? "█" : "░";
  return bar + ' ' + join(figures);
}

std::string progress_figures(const Progress& now) { return join(figures_of(now)); }

}  // namespace regard::cli
