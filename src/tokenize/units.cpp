#include "tokenize/units.h"

#include <algorithm>

#include "faithful/characters.h"
#include "faithful/inline_codes.h"

namespace regard {
namespace {

// Counts the `given` units, each of which became as many of the map's as `becomes` says.
UnitMap renumbered(UnitMap map, std::span<const std::string_view> given, const auto& becomes) {
  if (std::ssize(given) == map.units) return map;
  std::vector<int> origins;
  for (int u = 0; u < std::ssize(given) && std::ssize(origins) < map.units; ++u)
    origins.insert(origins.end(), becomes(given[u]), u);
  map.units = static_cast<int>(given.size());
  for (UnitMap::Range& range : map.tokens) {
    const int end = std::min(range.end, static_cast<int>(origins.size()));
    range = range.first < end ? UnitMap::Range{origins[range.first], origins[end - 1] + 1}
                              : UnitMap::Range{};
  }
  return map;
}

}  // namespace

std::vector<std::string_view> split_units(std::string_view text, Unit unit) {
  if (unit == Unit::slot) return split_slots(text);
  return unit == Unit::word ? split_words(text) : split_letters(text);
}

void Units::declare(SettingList& list, bool is_offered) {
  list.add("source-units", source, {"word", "char"},
           "What links count in the source; char aligns letters")
      .offered_if(is_offered)
      .over_http();
  list.add("target-units", target, {"word", "char"}, "What links count in the target")
      .offered_if(is_offered)
      .over_http();
}

UnitMap map_units(const Tokenizer& tokenizer, std::span<const std::string> pieces, Unit unit) {
  std::string text;
  std::vector<size_t> ends;
  for (const std::string& piece : pieces) ends.push_back((text += tokenizer.surface(piece)).size());
  const std::vector<std::string_view> units = split_units(text, unit);
  const auto start_of = [&](int u) { return static_cast<size_t>(units[u].data() - text.data()); };

  UnitMap map{.units = static_cast<int>(units.size())};
  UnitMap::Range range;
  for (size_t start = 0; const size_t end : ends) {
    while (range.first < map.units && start_of(range.first) + units[range.first].size() <= start) {
      ++range.first;
    }
    range.end = range.first;
    while (range.end < map.units && start_of(range.end) < end) ++range.end;
    // Among subwords, a space on its own is how the next word begins.
    const bool begins_word = range.size() == 0 && tokenizer.kind() == TokenKind::subword &&
                             range.first < map.units && start_of(range.first) == end;
    map.tokens.push_back({range.first, range.end + (begins_word ? 1 : 0)});
    start = end;
  }
  return map;
}

UnitMap as_given(UnitMap map, std::string_view text, Unit unit) {
  return renumbered(std::move(map), split_units(text, unit), [&](std::string_view given) {
    return split_units(without_invisibles(given), unit).size();
  });
}

// Folding makes "SS" of "ß", and another toolkit's subwords may part or drop words. So each unit of
// the text is spelt alone, to see how many it becomes.
UnitMap map_units_of(std::string_view text, LetterCase fold, const std::string& language,
                     const Tokenizer& tokenizer, std::span<const std::string> pieces, Unit unit) {
  return renumbered(
      map_units(tokenizer, pieces, unit), split_units(text, unit), [&](std::string_view given) {
        return map_units(tokenizer, tokenizer.spell(to_case(given, fold, language)), unit).units;
      });
}

}  // namespace regard
