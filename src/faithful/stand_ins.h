#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "faithful/characters.h"

// A stand-in takes the place of a span that must come through. In text it is one character of
// Unicode's plane 15, which is for private use. A network reads only its kind, and writes it by
// pointing at it, so a span cannot come out in part.
namespace regard {

// Models hold a row of their source embedding for each, so the order is fixed.
enum class SpanKind : uint8_t {
  name,
  word,  // an unknown one
  number,
  code,  // an address, a placeholder, or a tag that encloses nothing
  symbol,
  opening_tag,
  closing_tag,
  term,  // of a glossary. In a source, the term's own words and a term_end follow it
  term_end,
};

constexpr int kStandInKinds = 16;  // with room for more
constexpr int kMostStandIns = 4095;
constexpr char32_t kFirstStandIn = 0xF0000;

struct StandIn {
  int index = 0;  // among the spans of its text
  SpanKind kind = SpanKind::name;

  std::string text() const {
    return as_utf8(kFirstStandIn + index * kStandInKinds + static_cast<int>(kind));
  }
};

constexpr size_t kStandInBytes = 4;

// The one that `text` starts with.
inline std::optional<StandIn> leading_stand_in(std::string_view text) {
  if (text.size() < kStandInBytes || text[0] != '\xF3' || (text[1] & 0xF0) != 0xB0) return {};
  const int offset = (text[1] & 0x0F) << 12 | (text[2] & 0x3F) << 6 | (text[3] & 0x3F);
  return StandIn{offset / kStandInKinds, static_cast<SpanKind>(offset % kStandInKinds)};
}

// Or npos.
inline size_t find_stand_in(std::string_view text, size_t from = 0) {
  size_t at = text.find('\xF3', from);
  while (at != text.npos && !leading_stand_in(text.substr(at))) at = text.find('\xF3', at + 1);
  return at;
}

}  // namespace regard
