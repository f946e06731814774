#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode.h"
#include "settings/setting_list.h"
#include "tokenize/tokenizer.h"

// Links count the words or letters of a text, whatever a model's tokens are. This finds the tokens
// of each.
namespace regard {

// A letter comes with its accents, and white space is never counted. Slots are for a document's
// markup, and no user's choice.
enum class Unit { word, letter, slot };

std::vector<std::string_view> split_units(std::string_view text, Unit unit);

struct Units {
  Unit source = Unit::word;
  Unit target = Unit::word;

  void declare(SettingList& list, bool is_offered = true);
  bool operator==(const Units&) const = default;
};

struct UnitMap {
  // The units that a token holds all or part of. A space between words has none.
  struct Range {
    int first = 0;
    int end = 0;

    int size() const { return end - first; }
    friend bool operator==(const Range&, const Range&) = default;
  };

  int units = 0;
  std::vector<Range> tokens;
};

// For the text that these pieces spell.
UnitMap map_units(const Tokenizer& tokenizer, std::span<const std::string> pieces, Unit unit);

// For `text`, from a map for the same without its invisible characters, or for the start of that.
UnitMap as_given(UnitMap map, std::string_view text, Unit unit);

// For the text that they were read from, perhaps only its start, after folding it to `fold`.
UnitMap map_units_of(std::string_view text, LetterCase fold, const std::string& language,
                     const Tokenizer& tokenizer, std::span<const std::string> pieces, Unit unit);

}  // namespace regard
