#include "tables/csv_fit.h"

#include <algorithm>
#include <utility>

#include "tables/csv_parser.h"

namespace regard {
namespace {

struct CsvTrial {
  CsvFit fit;
  bool space_follows_every_separator = true;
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
    for (size_t i = 1; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      if (!cell.empty() && cell.front() != ' ') trial.space_follows_every_separator = false;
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
  const std::string padding{separator, ' '};
  const bool has_padding = std::ranges::any_of(lines, [&](const RawRow& line) {
    return !line.was_cut && line.cells.front().find(padding) != std::string::npos;
  });
  if (!has_padding || !exact.space_follows_every_separator) return exact.fit;
  const CsvFit padded = try_csv(lines, separator, true).fit;
  return padded.agreeing > 0 && padded.agreeing >= exact.fit.agreeing ? padded : exact.fit;
}

}  // namespace regard
