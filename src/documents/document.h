#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// A file or a text, as the segments to translate and the way to put their translations back.
struct Document {
  // Each is one line. In any format but `text`, it is a paragraph with codes for its markup, as in
  // faithful/inline_codes.h.
  std::vector<std::string> segments;
  // The whole, with these in the place of its segments.
  std::function<std::string(std::span<const std::string>)> rebuild;
  std::vector<int64_t> lines;  // where each segment is in its file, or none
  std::vector<std::string> warnings;
  // By their numbers, the segments that lost the mark of a key, as the file has them.
  std::map<size_t, std::string> labels;
};

enum class DocumentFormat { automatic, text, html, markdown, srt, vtt, po, xliff, tmx, json, docx };

// By its name's ending, and `automatic` if that says nothing.
DocumentFormat document_format_of(std::string_view path);
// ".txt", ".html" and the others.
std::vector<std::string_view> document_endings();

}  // namespace regard
