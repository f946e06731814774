#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "tables/table_reader.h"

namespace regard {

// Gives a user's table back with further columns, fit to open in a spreadsheet. It is CSV or
// TSV if its file's name says so, and otherwise keeps the table's separator. Formats that have none
// become CSV.
class TableWriter {
 public:
  // With links, each output's column is followed by one for those. With `confidence`, more end the
  // row: for the best output's, for the checks, and for each other output's.
  TableWriter(const TableReader& table, size_t outputs, bool with_links = false,
              std::string_view path = "-", bool with_confidence = false)
      : table_(table),
        named_format_(format_by_extension(path)),
        outputs_(outputs),
        added_columns_(outputs * (with_links ? 2 : 1) + (with_confidence ? outputs + 1 : 0)),
        with_links_(with_links),
        with_confidence_(with_confidence) {}

  // Whole lines. Call it for every row, in order; a row that is not data gets no `outputs`.
  std::string write(const TableRow& row, std::span<const std::string> outputs);
  // That of what it writes.
  Dialect dialect() const;
  // Just these cells.
  std::string line_of(std::span<const std::string> cells) const;

 private:
  std::string beginning() const;
  std::vector<std::string> added_names() const;
  std::string widened(std::vector<std::string> cells, std::span<const std::string> added) const;

  const TableReader& table_;
  TableFormat named_format_;
  size_t outputs_, added_columns_;
  bool with_links_, with_confidence_;
  bool wrote_a_line_ = false, wrote_beginning_ = false;
};

// Whether guard_formula() is used: for people's spreadsheets, and not for programs.
enum class Formulas { guarded, left };

// Without a byte-order mark, Excel opens CSV in the system's old code page. TSV is more often for
// tools.
inline std::string table_opening(const Dialect& form) {
  return form.format == TableFormat::csv ? "\uFEFF" : "";
}
// One row, with its line feed.
std::string table_line(const Dialect& form, std::span<const std::string> cells,
                       Formulas formulas = Formulas::guarded);

// Puts an apostrophe before a cell that a spreadsheet would run as a formula.
std::string guard_formula(std::string_view cell);
// Takes such an apostrophe away again.
std::string unguard_formula(std::string_view cell);

}  // namespace regard
