#include "tables/names.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>

#include "base/unicode.h"

namespace regard {
std::string folded_name(std::string_view name) {
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(to_nfc(name));
  std::string result;
  return text.findAndReplace(u"\uFEFF", u"").trim().foldCase().toUTF8String(result);
}

std::optional<size_t> column_number(std::string_view flag) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(flag.data(), flag.data() + flag.size(), number);
  if (error != std::errc() || end != flag.data() + flag.size()) return std::nullopt;
  return number;
}

std::vector<size_t> columns_named(std::span<const std::string> names, std::string_view wanted) {
  const std::string sought = folded_name(wanted);
  const std::array<std::function<bool(const std::string&)>, 4> matches{
      [&](const std::string& name) { return name == wanted; },
      [&](const std::string& name) { return folded_name(name) == sought; },
      [&](const std::string& name) { return folded_name(name).ends_with('.' + sought); },
      [&](const std::string& name) {
        const std::string tag = folded_name(name);
        return is_language_tag(tag) && is_language_tag(sought) &&
               (tag == primary_language(sought) || sought == primary_language(tag));
      }};
  std::vector<size_t> columns;
  for (const auto& match : matches) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (match(names[i])) columns.push_back(i);
    }
    if (!columns.empty()) break;
  }
  return columns;
}

bool is_language_tag(std::string_view name) {
  const std::string primary = primary_language(name);
  const size_t rest = name.size() - primary.size();
  return (primary.size() == 2 || primary.size() == 3) &&
         std::ranges::all_of(primary, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         (rest == 0 || (rest >= 3 && rest <= 8));
}

}  // namespace regard
