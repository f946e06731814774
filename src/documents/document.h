#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// Text as the segments to translate, and the layout to put their translations back into.
class Document {
 public:
  // A segment for each line, which ends at LF or CRLF alone.
  static Document of_lines(std::string_view text);

  // `margin` and `end` come back as they are, around the segments.
  void add_line(std::string margin, std::span<const std::string_view> segments, std::string end);

  const std::vector<std::string>& segments() const { return segments_; }
  // With these in the place of its segments.
  std::string rebuild(std::span<const std::string> translations) const;
  const std::string& end_of_line(size_t line) const { return lines_[line].end; }

 private:
  struct Line {
    std::string margin;
    size_t segments = 0;
    std::string end;
  };

  std::vector<std::string> segments_;
  std::vector<Line> lines_;
};

// Chinese and Japanese put no space after such a text.
bool ends_wide(std::string_view text);

}  // namespace regard
