#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/decompressor.h"

namespace regard {

struct ReadOptions {
  std::string encoding = "utf-8";     // any name that ICU knows; a byte-order mark beats it
  bool keep_byte_order_mark = false;  // of UTF-8
  std::string_view encoding_flag = "--encoding";  // for messages
  Decompressor::Open decompressor = nullptr;      // without one, only gzip is read

  // Empty for the default, which yields to what a file declares.
  std::string stated_encoding() const { return encoding != ReadOptions().encoding ? encoding : ""; }
};

// Streams the lines of a file or pipe, compressed or not, as valid UTF-8. A line ends at LF, with
// any CRs before it, and nowhere else; the last one needs no newline. A file that is not lines of
// text is refused as what it is.
class LineReader {
 public:
  // A longer line is cut at a character boundary, and the rest of it is skipped.
  static constexpr size_t kMaxLineBytes = size_t{1} << 20;

  // The path "-" is standard input.
  explicit LineReader(const std::string& path, const ReadOptions& options = {});
  LineReader(LineReader&&) noexcept;
  LineReader& operator=(LineReader&&) noexcept;
  ~LineReader();

  // False at the end of the input. Waits for one whole line and no more. A fault in the input is
  // thrown only once every line before it has been returned.
  bool next(std::string& line);
  // As `next`, but refuses a line that would be cut.
  bool next_whole(std::string& line);
  // Whether `next` would return without waiting.
  bool ready();

  // These two are for a format that is not made of lines, and come before any line is read.
  // The file's start, unzipped but not decoded: as much as has arrived, and empty only at its end.
  std::string_view first_bytes();
  enum class As { bytes, text };
  // The whole file, unzipped. Refuses more than `most_bytes`.
  std::string read_all(As form, size_t most_bytes);

  // Once a line has been read: "UTF-8", "UTF-16LE" or the like if there was a byte-order mark.
  std::string_view marked_encoding() const;
  // Likewise: the first line's LF or CRLF.
  std::string_view line_end() const;

  // Both describe the line last returned. Lines count from 1.
  int64_t line_number() const;
  bool last_was_cut() const;

  // For messages: the path, or "standard input".
  const std::string& name() const;

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

// For text that a program hands over: refuses what could not have been a line of a file.
void check_text(std::string_view text, std::string_view role, size_t index);

// Refuses a line longer than LineReader::kMaxLineBytes.
std::vector<std::string> read_lines(const std::string& path, const ReadOptions& options = {});

}  // namespace regard
