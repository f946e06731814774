#include "documents/document.h"

#include <algorithm>

#include "base/unicode.h"

namespace regard {

bool ends_wide(std::string_view text) { return starts_wide(split_characters(text).back()); }

Document Document::of_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Document document;
  do {
    std::string_view line = text.substr(0, text.find('\n'));
    const size_t whole = std::min(text.size(), line.size() + 1);
    if (whole > line.size() && line.ends_with('\r')) line.remove_suffix(1);
    document.add_line("", {&line, 1}, std::string(text.substr(line.size(), whole - line.size())));
    text.remove_prefix(whole);
  } while (!text.empty());
  return document;
}

void Document::add_line(std::string margin, std::span<const std::string_view> segments,
                        std::string end) {
  segments_.insert(segments_.end(), segments.begin(), segments.end());
  lines_.push_back({std::move(margin), segments.size(), std::move(end)});
}

std::string Document::rebuild(std::span<const std::string> translations) const {
  std::string text;
  for (const Line& line : lines_) {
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
}

}  // namespace regard
