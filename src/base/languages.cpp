#include "base/languages.h"

#include <unicode/locid.h>

#include <algorithm>

#include "base/ascii.h"

namespace regard {
namespace {

// A region implies one: zh-TW is in zh-Hant. Empty for a language alone.
std::string script_of(icu::Locale locale) {
  UErrorCode ignored = U_ZERO_ERROR;
  if (*locale.getCountry() != '\0') locale.addLikelySubtags(ignored);
  return locale.getScript();
}

bool conflict(std::string_view one, std::string_view other) {
  return !one.empty() && !other.empty() && one != other;
}

}  // namespace

std::optional<LanguagePair> LanguagePair::parse(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == text.npos) return std::nullopt;
  const std::string source(text.substr(0, colon)), target(text.substr(colon + 1));
  if (!is_language_code(source) || !is_language_code(target)) return std::nullopt;
  return LanguagePair{with_hyphens(source), with_hyphens(target)};
}

LabelledPath::LabelledPath(const std::string& argument) : path(argument) {
  const size_t sign = argument.find('=');
  const std::optional<LanguagePair> label = LanguagePair::parse(argument.substr(0, sign));
  if (sign == std::string::npos || !label) return;
  languages = *label;
  path = argument.substr(sign + 1);
}

bool is_language_code(std::string_view text) {
  return !text.empty() && ascii_lower(text).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

bool is_known_language(const std::string& tag) {
  const icu::Locale locale(tag.c_str());
  icu::UnicodeString name;
  return locale.getDisplayLanguage(icu::Locale::getEnglish(), name) !=
         icu::UnicodeString::fromUTF8(locale.getLanguage());
}

std::string language_name(const std::string& tag) {
  icu::UnicodeString wide;
  std::string name;
  icu::Locale(tag.c_str()).getDisplayName(icu::Locale::getEnglish(), wide).toUTF8String(name);
  return name.empty() ? tag : name;
}

std::string with_hyphens(std::string tag) {
  std::ranges::replace(tag, '_', '-');
  return tag;
}

std::string primary_language(std::string_view tag) {
  return std::string(tag.substr(0, tag.find_first_of("-_")));
}

LanguageFit language_fit(const std::string& tag, const std::string& other) {
  const icu::Locale a(tag.c_str());
  const icu::Locale b(other.c_str());
  if (tag.empty() || std::string_view(a.getLanguage()) != b.getLanguage()) {
    return LanguageFit::other_language;
  }
  if (conflict(script_of(a), script_of(b))) return LanguageFit::other_script;
  if (conflict(a.getCountry(), b.getCountry())) return LanguageFit::other_region;
  return a == b ? LanguageFit::same : LanguageFit::general;
}

}  // namespace regard
