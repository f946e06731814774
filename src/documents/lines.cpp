#include "documents/lines.h"

#include <algorithm>

#include "base/unicode.h"

namespace regard {

std::vector<TextLine> split_lines(std::string_view text) {
  std::vector<TextLine> lines;
  do {
    std::string_view line = text.substr(0, text.find('\n'));
    const size_t whole = std::min(text.size(), line.size() + 1);
    if (whole > line.size() && line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back({line, text.substr(line.size(), whole - line.size())});
    text.remove_prefix(whole);
  } while (!text.empty());
  return lines;
}

void LineLayout::add_line(std::string_view margin, std::span<const std::string_view> segments,
                          std::string_view end) {
  segments_.insert(segments_.end(), segments.begin(), segments.end());
  lines_.push_back({std::string(margin), segments.size(), std::string(end)});
}

Document LineLayout::finish() && {
  return {std::move(segments_),
          [lines = std::move(lines_)](std::span<const std::string> translations) {
            std::string text;
            for (const Line& line : lines) {
              text += line.margin;
              std::string_view last;
              for (const std::string& segment : translations.first(line.segments)) {
                if (segment.empty()) continue;
                text.append(last.empty() || ends_wide(last) ? "" : " ").append(segment);
                last = segment;
              }
              text += line.end;
              translations = translations.subspan(line.segments);
            }
            return text;
          }};
}

Document read_as_lines(std::string_view text) {
  LineLayout layout;
  for (const TextLine& line : split_lines(without_byte_order_mark(text)))
    layout.add_line("", {&line.text, 1}, line.end);
  return std::move(layout).finish();
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\uFEFF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

bool ends_wide(std::string_view text) { return starts_wide(last_character(text)); }

}  // namespace regard
