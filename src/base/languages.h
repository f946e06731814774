#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regard {

// A source's language and its target's. Either may be empty, if it is not known.
struct LanguagePair {
  // As in "en:de".
  static std::optional<LanguagePair> parse(std::string_view text);
  std::string text() const { return source + ':' + target; }

  bool empty() const { return source.empty() && target.empty(); }
  LanguagePair reversed() const { return {target, source}; }
  bool operator==(const LanguagePair&) const = default;

  std::string source, target;
};

// A file's name, which may follow its languages: "en:de=FILE".
struct LabelledPath {
  explicit LabelledPath(const std::string& argument);

  LanguagePair languages;
  std::string path;
};

// Whether it has only the characters that a code may have.
bool is_language_code(std::string_view text);

// "en" for "en-us" and "en_gb".
std::string primary_language(std::string_view tag);

// Whether the tag names a language that Unicode has a name for.
bool is_known_language(const std::string& tag);

// In English, or the tag itself if Unicode has no name for it.
std::string language_name(const std::string& tag);
// "pt-BR" for gettext's "pt_BR", as XML and the web write it.
std::string with_hyphens(std::string tag);

// How well two language tags agree, worst first. With `general`, one says more than the other.
enum class LanguageFit { other_language, other_script, other_region, general, same };
LanguageFit language_fit(const std::string& tag, const std::string& other);

}  // namespace regard
