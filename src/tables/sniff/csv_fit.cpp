#include "tables/sniff/csv_fit.h"

#include <algorithm>
#include <utility>

#include "tables/rows/csv_parser.h"

namespace regard {
namespace {

struct CsvTrial {
  CsvFit fit;
  // The cells after a separator that start with a space, and the ones that start with other text.
  size_t spaced = 0, tight = 0;
};

CsvTrial try_csv(const FirstRows& lines, char separator, bool padded) {
  CsvTrial trial{.fit = {.dialect = {TableFormat::csv, separator, padded}}};
  CsvParser parser(separator, padded);
  FirstRows wide;
  for (const RawRow& line : lines) {
    if (line.was_cut) continue;
    const CsvParser::Outcome outcome = parser.feed(line.cells.front());
    if (outcome == CsvParser::Outcome::bad_quote) ++trial.fit.rows;
    if (outcome != CsvParser::Outcome::row) continue;
    RawRow row{.cells = parser.take_cells()};
    if (row.blank()) continue;
    ++(row.cells.size() == 1 && trial.fit.rows == 0 ? trial.fit.titles : trial.fit.rows);
    // Before a quote, a writer may leave the space out.
    const bool has_quoted_cell =
        line.cells.front().find(std::string{separator, '"'}) != std::string::npos;
    for (size_t i = 1; i < row.cells.size() && !has_quoted_cell; ++i) {
      if (!row.cells[i].empty()) ++(row.cells[i].front() == ' ' ? trial.spaced : trial.tight);
    }
    if (row.cells.size() > 1) wide.push_back(std::move(row));
  }
  trial.fit.agreeing = std::ranges::count(wide, usual_width(wide),
                                          [](const RawRow& row) { return row.cells.size(); });
  return trial;
}

}  // namespace

CsvFit fit_csv(const FirstRows& lines, char separator) {
  const CsvTrial exact = try_csv(lines, separator, false);
  if (exact.tight > 0) return exact.fit;
  const CsvFit padded = try_csv(lines, separator, true).fit;
  const bool is_padded = padded.agreeing > exact.fit.agreeing ||
                         (padded.agreeing == exact.fit.agreeing && exact.spaced > 0);
  return is_padded ? padded : exact.fit;
}

}  // namespace regard
