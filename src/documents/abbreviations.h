#pragma once

#include <set>
#include <string>
#include <string_view>

namespace regard {

// abbreviations.txt, which the build puts here.
extern const std::string_view kAbbreviationsText;

// Such as "Dr.", which a name or a number follows, in any language.
bool is_common_abbreviation(std::string_view word);

// Those that ICU lists for one language. Its own filter would match the ends of other words too.
std::set<std::string, std::less<>> abbreviations_of(const char* language);

}  // namespace regard
