#pragma once

#include <string>
#include <string_view>

namespace regard {

// In .xlsx a date is a number, and only its cell's format says so.
struct NumberFormat {
  enum class Kind { general, percent, date, time };
  Kind kind = Kind::general;
  size_t least_digits = 0;  // as for a postcode, whose format is 00000

  // `code` is empty for the formats that are built in, which have only an `id`.
  static NumberFormat of(unsigned id, std::string_view code);

  // With the 15 digits that a spreadsheet shows. Dates and times are as in ISO 8601.
  std::string text_of(double number, bool counts_from_1904) const;
};

}  // namespace regard
