#pragma once

#include <optional>
#include <string>
#include <string_view>

// What the names in a header mean.
namespace regard {

// Of a name's several words, the one that is last here decides: "source id" is an aside.
enum class ColumnRole { text, output, reference, target, source, features, aside };

struct KnownName {
  // The same for a word and its translations, so that "word, Wort" is a pair and no header.
  std::string meaning;
  ColumnRole role = ColumnRole::text;
  std::string language;       // its tag, if the name says one
  bool is_bare_code = false;  // such as "it", which may as well be a word
};

// A name made only of words that headers often hold: "Source text", "IPA", "Deutsch", "text_en".
std::optional<KnownName> known_name(std::string_view name);

// Whether a name is this tag, or the language's own name in English: "Portuguese (Brazil)".
bool names_language(std::string_view name, const std::string& tag);

}  // namespace regard
