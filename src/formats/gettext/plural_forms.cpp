#include <algorithm>
#include <array>

#include "base/text_parts.h"
#include "formats/gettext/catalog.h"

namespace regard {
namespace {

// C's expressions, as far as rules use them. One that cannot be read has `rest` left over.
struct PluralRule {
  std::string_view rest;
  uint64_t n;

  bool take(std::string_view token) {
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  uint64_t choice() {
    const uint64_t condition = operation(0);
    if (!take("?")) return condition;
    const uint64_t first = choice(), second = take(":") ? choice() : 0;
    return condition != 0 ? first : second;
  }

  uint64_t operand() {
    if (take("!")) return operand() == 0 ? 1 : 0;
    if (take("n")) return n;
    if (take("(")) {
      const uint64_t value = choice();
      take(")");
      return value;
    }
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    rest.remove_prefix(digits.size());
    return std::max(as_count(digits), 0);
  }

  static uint64_t apply(std::string_view sign, uint64_t a, uint64_t b) {
    if (sign == "%" || sign == "/") return b == 0 ? 0 : sign == "%" ? a % b : a / b;
    if (sign == "+" || sign == "-" || sign == "*")
      return sign == "+" ? a + b : sign == "-" ? a - b : a * b;
    const bool holds = sign == "||"   ? a != 0 || b != 0
                       : sign == "&&" ? a != 0 && b != 0
                       : sign == "!=" ? a != b
                       : a == b       ? sign.ends_with('=')
                                      : sign.starts_with(a < b ? '<' : '>');
    return holds ? 1 : 0;
  }

  uint64_t operation(size_t level) {
    constexpr std::array<std::string_view, 6> kLevels{
        "||", "&&", "== !=", "<= >= < >", "+ -", "* / %"};
    if (level == kLevels.size()) return operand();
    const std::vector<std::string_view> signs = split_words(kLevels[level]);
    uint64_t value = operation(level + 1);
    for (auto sign = signs.end();
         (sign = std::ranges::find_if(signs, [&](auto one) { return take(one); })) != signs.end();)
      value = apply(*sign, value, operation(level + 1));
    return value;
  }
};

}  // namespace

PluralForms::PluralForms(std::string_view rule) {
  constexpr size_t kLongestRule = 600;
  constexpr int kMostForms = 20;
  constexpr uint64_t kLargestTried = 101;
  std::string text(rule.substr(0, kLongestRule));
  std::erase(text, ' ');
  const auto value_of = [&](std::string_view key) {
    const std::string_view value =
        std::string_view(text).substr(std::min(text.find(key), text.size()));
    return value.empty() ? value : value.substr(key.size(), value.find(';') - key.size());
  };
  const int count = as_count(value_of("nplurals="));
  PluralRule one{value_of("plural="), 1};
  const uint64_t form = one.choice();
  if (count < 1 || count > kMostForms || !one.rest.empty()) return;
  count_ = count;
  form_of_one_ = form;
  for (uint64_t n = 2; n <= kLargestTried; ++n)
    serves_more_ = serves_more_ || PluralRule{value_of("plural="), n}.choice() == form;
}

bool PluralForms::takes_singular(size_t form, const CatalogEntry& entry) const {
  const auto has_number = [](std::string_view text) {
    return text.find_first_of("%{") != text.npos;
  };
  if (!entry.plural) return true;
  return form == form_of_one_ && count_ != 1 &&
         (!serves_more_ || has_number(entry.source) || !has_number(*entry.plural));
}

}  // namespace regard
