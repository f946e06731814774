#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "documents/document.h"

namespace regard {

struct TextLine {
  std::string_view text, end;
};

// A line ends at LF or CRLF alone. There is at least one.
std::vector<TextLine> split_lines(std::string_view text);

// Lays a document out in lines of plain text.
class LineLayout {
 public:
  // `margin` and `end` come back as they are, around the segments.
  void add_line(std::string_view margin, std::span<const std::string_view> segments,
                std::string_view end);
  Document finish() &&;

 private:
  struct Line {
    std::string margin;
    size_t segments = 0;
    std::string end;
  };

  std::vector<std::string> segments_;
  std::vector<Line> lines_;
};

// With a segment for each line.
Document read_as_lines(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

// Chinese and Japanese put no space after such a text.
bool ends_wide(std::string_view text);

}  // namespace regard
