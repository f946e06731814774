#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace regard {

// The marks in a number such as 1,000.5. Each is empty if it has none.
struct NumberMarks {
  std::string group, decimal;
};

// None for a time, a date or the like. A lone mark before three digits is taken to part groups.
std::optional<NumberMarks> marks_of(std::string_view number);

// How the target language writes the source's numbers.
struct NumberFormat {
  std::map<std::string, std::string> groups, decimals;  // by the source's mark
  char32_t zero = 0;                                    // if its digits are others

  // After a name, as in "Python 3.10", a lone point is no decimal mark.
  std::string write(std::string_view number, bool follows_name = false) const;
};

}  // namespace regard
