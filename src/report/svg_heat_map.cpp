#include "report/heat_maps.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/unicode.h"

namespace regard {
namespace {

constexpr double kCell = 28;
constexpr double kFont = 14;
constexpr double kGap = 8;
constexpr double kMargin = 16;
constexpr double kKeyHeight = 40;
constexpr double kKeyWidth = 250;
constexpr double kFaintest = 0.005;
constexpr const char* kInk = "#1c2430";
constexpr const char* kMuted = "#5b6675";
constexpr const char* kHeat = "#0b3d91";
constexpr const char* kAccent = "#d55e00";

struct Attribute {
  Attribute(const char* key, std::string text) : name(key), value(std::move(text)) {}
  Attribute(const char* key, double number)
      : name(key), value(fmt::format("{}", std::round(number * 1000) / 1000)) {}

  const char* name;
  std::string value;
};

pugi::xml_node add(pugi::xml_node parent, const char* tag,
                   std::initializer_list<Attribute> attributes, const std::string& text = "") {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  if (!text.empty()) node.text() = text.c_str();
  return node;
}

// No font is at hand to measure with, so this errs on the wide side.
double width_of(const ShownToken& token) {
  double cells = 0;
  for (const std::string_view character : split_characters(token.label)) {
    cells += to_case(character, LetterCase::lower) == character ? cells_of(character) : 1.3;
  }
  return 0.6 * kFont * cells;
}

double widest(std::span<const ShownToken> tokens) {
  return width_of(std::ranges::max(tokens, {}, width_of));
}

// U+2068 and U+2069 let a label take its own direction, without moving its anchor.
std::string isolated(const std::string& label) {
  const bool may_be_right_to_left = std::ranges::any_of(
      split_characters(label), [](std::string_view c) { return c >= "\u0590"; });
  return may_be_right_to_left ? "\xE2\x81\xA8" + label + "\xE2\x81\xA9" : label;
}

struct Extent {
  double width = 0;
  double height = 0;
};

void draw_cells(pugi::xml_node map, const AttentionFigure& figure) {
  const pugi::xml_node cells = add(map, "g", {{"fill", kHeat}, {"shape-rendering", "crispEdges"}});
  for (size_t t = 0; t < figure.rows.size(); ++t) {
    const AttentionRow& row = figure.rows[t];
    const double y = kCell * static_cast<double>(t);
    for (int i = 0; i < std::ssize(row.weights); ++i) {
      if (row.weights[i] < kFaintest) continue;
      add(cells, "rect",
          {{"x", kCell * (row.start + i)},
           {"y", y},
           {"width", kCell},
           {"height", kCell},
           {"fill-opacity", row.weights[i]}});
    }
    if (figure.has_windows) {
      add(map, "rect",
          {{"x", kCell * row.start + 1},
           {"y", y + 1},
           {"width", kCell * static_cast<double>(row.weights.size()) - 2},
           {"height", kCell - 2},
           {"rx", 3},
           {"fill", "none"},
           {"stroke", kAccent}});
    }
    if (const std::optional<double> position = figure.predicted_position(t)) {
      const double last = static_cast<double>(figure.source.size()) - 0.5;
      add(map, "circle",
          {{"cx", kCell * (std::min(*position, last) + 0.5)},
           {"cy", y + kCell / 2},
           {"r", 4},
           {"fill", kAccent},
           {"stroke", "#fff"}});
    }
  }
}

Extent draw_figure(pugi::xml_node svg, const AttentionFigure& figure, double top) {
  const double label = widest(figure.source);
  const auto is_short = [](const ShownToken& token) { return width_of(token) < kCell + kGap; };
  const bool upright = std::ranges::all_of(figure.source, is_short);
  const double slant = upright ? 0 : label * std::sqrt(0.5);
  const double left = kMargin + widest(figure.target) + kGap;
  const double above = slant + kFont + kGap;
  const double width = kCell * static_cast<double>(figure.source.size());
  const double height = kCell * static_cast<double>(figure.target.size());

  const pugi::xml_node map =
      add(svg, "g", {{"transform", fmt::format("translate({:.0f} {:.0f})", left, top + above)}});
  draw_cells(map, figure);
  add(map, "rect", {{"width", width}, {"height", height}, {"fill", "none"}, {"stroke", "#c5ccd6"}});
  double right = width;
  for (double x = kCell / 2; const ShownToken& token : figure.source) {
    add(map, "text",
        {{"transform", fmt::format("translate({} {}){}", x, -kGap, upright ? "" : " rotate(-45)")},
         {"text-anchor", upright ? "middle" : "start"}},
        isolated(token.label));
    right = std::max(right, x + (upright ? 0 : width_of(token) * std::sqrt(0.5)));
    x += kCell;
  }
  for (double y = kCell / 2 + kFont / 3; const ShownToken& token : figure.target) {
    add(map, "text", {{"x", -kGap}, {"y", y}, {"text-anchor", "end"}}, isolated(token.label));
    y += kCell;
  }
  return {left + right + kMargin, above + height + kMargin};
}

void draw_key(pugi::xml_node svg, const AttentionFigure& figure, double top) {
  constexpr int kShades = 10;
  const pugi::xml_node key = add(svg, "g",
                                 {{"transform", fmt::format("translate({} {:.0f})", kMargin, top)},
                                  {"fill", kMuted},
                                  {"font-size", 11}});
  add(key, "text", {{"y", 9}}, "0");
  for (int i = 0; i < kShades; ++i) {
    add(key, "rect",
        {{"x", 10 + 8.0 * i},
         {"width", 8},
         {"height", 10},
         {"fill", kHeat},
         {"fill-opacity", (i + 0.5) / kShades}});
  }
  add(key, "text", {{"x", 95}, {"y", 9}}, "1  attention");
  if (!figure.has_windows) return;
  add(key, "text", {{"y", 26}, {"fill", kAccent}},
      figure.predicted_position(0) ? "Frames are windows, and dots predicted positions"
                                   : "Frames are windows");
}

}  // namespace

std::string draw_svg(std::span<const AttentionFigure> figures) {
  pugi::xml_document document;
  pugi::xml_node svg = add(document, "svg",
                           {{"xmlns", "http://www.w3.org/2000/svg"},
                            {"font-family", "system-ui, Helvetica, Arial, sans-serif"},
                            {"font-size", kFont},
                            {"fill", kInk}});
  add(svg, "title", {}, "Attention: the source along the top, and the output down the side");
  add(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "#fff"}});
  Extent page{kKeyWidth + 2 * kMargin, kMargin};
  for (const AttentionFigure& figure : figures) {
    const Extent extent = draw_figure(svg, figure, page.height);
    page = {std::max(page.width, extent.width), page.height + extent.height};
  }
  if (!figures.empty()) draw_key(svg, figures.front(), page.height);
  page = {
      std::ceil(page.width),
      std::ceil(page.height +
                (!figures.empty() && figures.front().has_windows ? kKeyHeight : kKeyHeight / 2))};
  svg.append_attribute("width") = page.width;
  svg.append_attribute("height") = page.height;
  svg.append_attribute("viewBox") = fmt::format("0 0 {} {}", page.width, page.height).c_str();

  std::ostringstream text;
  document.save(text, " ", pugi::format_indent | pugi::format_no_declaration);
  return std::move(text).str();
}

std::string to_svg(const Result& result) {
  const AttentionFigure* figure = result.figure.get();
  const bool is_drawable = figure != nullptr && !figure->rows.empty() && figure->grid_columns == 0;
  return is_drawable ? draw_svg({figure, 1}) : "";
}

}  // namespace regard
