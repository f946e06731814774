#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the names in a header mean.
namespace regard {

// For comparing names: without letter case, surrounding space or a byte-order mark.
std::string folded_name(std::string_view name);

// "en" for "en-us" and "en_gb".
std::string primary_language(std::string_view tag);

// The number that a column flag gives, if it gives one and not a name.
std::optional<size_t> column_number(std::string_view flag);

// The columns that `wanted` can mean. The closest kind of match excludes the others: the name as
// it is, in any letter case, as the last part of "translation.en", or as a language in any region.
std::vector<size_t> columns_named(std::span<const std::string> names, std::string_view wanted);

// In rising order of say, where a name has several words: "source id" is an aside.
enum class ColumnRole { text, output, reference, target, source, features, aside };

struct KnownName {
  // The same for a word and its translations, so that "word, Wort" is a pair and no header.
  std::string meaning;
  ColumnRole role = ColumnRole::text;
  std::string language;       // its code, if the name says one
  bool is_bare_code = false;  // such as "it", which may as well be a word
};

// A name made only of words that headers often hold: "Source text", "IPA", "Deutsch", "text_en".
std::optional<KnownName> known_name(std::string_view name);

}  // namespace regard
