#include "base/wording.h"

#include <fmt/format.h>

#include "base/unicode.h"

namespace regard {

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shortened(std::string_view text, size_t most_bytes) {
  const std::string valid = to_valid_utf8(text.substr(0, 2 * most_bytes));
  const std::string_view start = cut_at_character(valid, most_bytes);
  std::string shown;
  for (const std::string_view character : split_characters(start)) {
    const bool is_control = character < " " || (character >= "\x7F" && character < "\u00A0");
    shown += is_control ? " " : character;
  }
  return start.size() < valid.size() ? shown + "..." : shown;
}

std::string excerpt(std::string_view text) { return fmt::format("\"{}\"", shortened(text, 48)); }

std::string excerpts(std::span<const std::string> texts) {
  constexpr size_t kMostShown = 30;
  std::string list;
  for (size_t i = 0; i < texts.size() && i < kMostShown; ++i) {
    list += (i == 0 ? "" : ", ") + excerpt(texts[i]);
  }
  return texts.size() > kMostShown ? list + ", ..." : list;
}

}  // namespace regard
