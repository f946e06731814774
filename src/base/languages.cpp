#include "base/languages.h"

#include <unicode/locid.h>

#include <algorithm>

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

bool is_known_language(const std::string& tag) {
  const icu::Locale locale(tag.c_str());
  icu::UnicodeString name;
  return locale.getDisplayLanguage(icu::Locale::getEnglish(), name) !=
         icu::UnicodeString::fromUTF8(locale.getLanguage());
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
