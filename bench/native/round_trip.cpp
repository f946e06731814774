// Reads each document that is named, and writes it again with two stand-ins for a model. One gives
// each segment back, so the file must be the same. The other gives it in capitals, so the file must
// read again as the same segments in capitals.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/unicode.h"
#include "faithful/inline_codes.h"
#include "formats/formats.h"
#include "io/line_reader.h"
#include "regard/error.h"

namespace regard {
namespace {

std::string in_capitals(std::string_view segment) {
  std::string text;
  for (const auto& [code, found] : find_codes(segment)) {
    text += to_case({segment.begin(), found.begin()}, LetterCase::upper) + code.text();
    segment = {found.end(), segment.end()};
  }
  return text + to_case(segment, LetterCase::upper);
}

// Lines may be broken elsewhere, and marks be numbered otherwise.
std::string letters_of(std::span<const std::string> segments) {
  std::string letters;
  for (const std::string& segment : segments) {
    const std::string text = strip_codes(segment).text;
    for (const std::string_view letter : split_letters(text))
      letters += has_only_letters(letter) ? letter : "";
  }
  return letters;
}

std::string outcome_of(const std::string& path) try {
  const std::string bytes = LineReader(path).read_all(LineReader::As::bytes, kMostDocxBytes);
  const DocumentOptions options{
      .format = document_format_of(path), .name = path, .target_language = "xx"};
  const Document document = read_document(bytes, options);
  // These are not translated in place, but have their empty targets filled.
  const bool is_filled =
      options.format >= DocumentFormat::po && options.format <= DocumentFormat::tmx;
  const std::string same = document.rebuild(document.segments);
  if (is_filled && same != bytes) {
    const Document again = read_document(same, options);
    return again.segments.empty() && again.rebuild({}) == same ? "filled" : "NOT FILLED";
  }
  if (same != bytes) return "CHANGED";
  std::vector<std::string> capitals(document.segments.size());
  std::ranges::transform(document.segments, capitals.begin(), in_capitals);
  const Document again = read_document(document.rebuild(capitals), options);
  return letters_of(again.segments) == letters_of(capitals)
             ? "equal"
             : "equal, but READS OTHERWISE in capitals";
} catch (const InputError& error) {
  return fmt::format("refused: {}", error.what());
}

}  // namespace
}  // namespace regard

int main(int argc, char** argv) {
  for (const char* path : std::span(argv, argc).subspan(1))
    fmt::print("{}\t{}\n", path, regard::outcome_of(path));
}
