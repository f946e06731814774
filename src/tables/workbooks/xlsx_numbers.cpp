#include "tables/workbooks/xlsx_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/ascii.h"

namespace regard {
namespace {

// The first section of a code, without its literal text, colours and locales.
std::string placeholders_of(std::string_view code) {
  std::string kept;
  for (size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      kept += code[i];
    }
  }
  return ascii_lower(kept);
}

std::string clock_text(int64_t seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

NumberFormat NumberFormat::of(unsigned id, std::string_view code) {
  const auto within = [id](unsigned first, unsigned last) { return id >= first && id <= last; };
  if (code.empty()) {
    if (within(9, 10)) return {Kind::percent};
    if (within(18, 21) || within(32, 33) || within(45, 47)) return {Kind::time};
    return {within(14, 22) || within(27, 36) || within(50, 58) ? Kind::date : Kind::general};
  }
  constexpr size_t kMostDigits = 30;
  const std::string marks = placeholders_of(code);
  if (marks.find_first_of("yd") != marks.npos) return {Kind::date};
  if (marks.find_first_of("hs:") != marks.npos) return {Kind::time};
  if (marks.find('m') != marks.npos) return {Kind::date};
  if (marks.find('%') != marks.npos) return {Kind::percent};
  const bool is_padded = marks.find_first_not_of('0') == marks.npos;
  return {Kind::general, is_padded ? std::min(marks.size(), kMostDigits) : 0};
}

std::string NumberFormat::text_of(double number, bool counts_from_1904) const {
  using namespace std::chrono;
  constexpr double kLastDay = 2'958'465;  // of the year 9999
  constexpr int64_t kDay = 86'400;
  if (kind == Kind::percent) return fmt::format("{:.15g}%", 100 * number);
  const bool is_in_calendar = number >= 0 && number <= kLastDay;
  if (kind == Kind::general || !is_in_calendar) {
    const std::string text = fmt::format("{:.15g}", number);
    return number >= 0 ? fmt::format("{:0>{}}", text, std::max(least_digits, text.size())) : text;
  }
  const int64_t time = std::llround(number * kDay);
  if (kind == Kind::time) return clock_text(time);
  // Excel counts a 29 February 1900, its day 60.
  const sys_days start = counts_from_1904 ? 1904y / 1 / 1 : 1899y / 12 / (number < 60 ? 31 : 30);
  const year_month_day date(start + days(time / kDay));
  return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time % kDay == 0 ? "" : ' ' + clock_text(time % kDay));
}

}  // namespace regard
