#include "documents/abbreviations.h"

#include <unicode/resbund.h>
#include <unicode/ures.h>

#include "base/unicode.h"
#include "documents/lines.h"

namespace regard {
namespace {

const std::set<std::string_view>& listed_words() {
  static const std::set<std::string_view> all = [] {
    std::set<std::string_view> words;
    for (const TextLine& line : split_lines(kAbbreviationsText)) {
      if (line.text.starts_with('#')) continue;
      for (const std::string_view word : split_words(line.text)) words.insert(word);
    }
    return words;
  }();
  return all;
}

}  // namespace

bool is_common_abbreviation(std::string_view word) {
  return !word.starts_with('!') && listed_words().contains(word);
}

std::set<std::string, std::less<>> abbreviations_of(const char* language) {
  UErrorCode status = U_ZERO_ERROR;
  // Directly, or a language that has no list would get that of the machine's locale.
  const icu::LocalUResourceBundlePointer bundle(
      ures_openDirect("ICUDATA-brkitr", language, &status));
  icu::ResourceBundle list = icu::ResourceBundle(bundle.getAlias(), status)
                                 .get("exceptions", status)
                                 .get("SentenceBreak", status);
  std::set<std::string, std::less<>> words;
  while (U_SUCCESS(status) && list.hasNext() != 0) {
    std::string word;
    list.getNextString(status).toUTF8String(word);
    // Initials have a rule of their own.
    if (split_letters(word).size() > 2 && !listed_words().contains('!' + word)) words.insert(word);
  }
  return words;
}

}  // namespace regard
