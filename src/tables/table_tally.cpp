#include "tables/table_tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/wording.h"
#include "tables/sniff/column_names.h"

namespace regard {
namespace {

std::string describe_columns(const TableLayout& layout) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view role, std::optional<size_t> column) {
    if (!column) return;
    parts.push_back(*column < layout.names.size()
                        ? fmt::format("{} {}", role, excerpt(layout.names[*column]))
                        : fmt::format("{} column {}", role, *column + 1));
  };
  add("source", layout.source);
  add("target", layout.target);
  add("features", layout.features);
  if (layout.width > parts.size()) {
    parts.push_back(counted(layout.width - parts.size(), "other column") + " ignored");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_format(const TableLayout& layout, bool is_doubtful) {
  std::string format = layout.dialect.name();
  if (layout.dialect.is_keyed()) return format;
  if (layout.header_line > 0)
    return fmt::format("{}, header on line {}", format, layout.header_line);
  return format + (is_doubtful ? ", no header (--header yes if it has one)" : ", no header");
}

bool counts_rows(const FirstRows& rows, size_t column, int64_t header_line) {
  constexpr size_t kFewestRows = 5;
  std::vector<size_t> numbers;
  for (const RawRow& row : rows) {
    if (row.number <= header_line || row.blank() || column >= row.cells.size()) continue;
    const auto number = column_number(row.cells[column]);
    if (!number || (!numbers.empty() && *number <= numbers.back())) return false;
    numbers.push_back(*number);
  }
  return numbers.size() >= kFewestRows;
}

}  // namespace

std::string TableTally::describe(const std::string& file, const TableLayout& layout,
                                 const std::vector<std::string>& remarks) const {
  std::string content = counted(data, layout.target ? "pair" : "row");
  if (data > 0) content += ", the first " + excerpt(first.source);
  if (data > 0 && layout.target) content += " -> " + excerpt(first.target);
  std::vector<std::string> parts{content};
  if (layout.width > 0) {
    parts = {describe_format(layout, first_might_be_header), describe_columns(layout), content};
  }

  std::vector<std::string> skipped;
  if (titles > 0) skipped.push_back(counted(titles, "title row"));
  if (blank > 0) skipped.push_back(counted(blank, "blank row"));
  if (repeated_headers > 0) skipped.push_back(counted(repeated_headers, "repeated header"));
  if (incomplete_units > 0) {
    skipped.push_back(counted(incomplete_units, "unit") + " lacking a language");
  }
  if (!skipped.empty()) parts.push_back(fmt::format("skipped {}", fmt::join(skipped, ", ")));
  if (joined_cells > 0) {
    parts.push_back("line breaks became spaces in " + counted(joined_cells, "cell"));
  }
  parts.insert(parts.end(), remarks.begin(), remarks.end());
  return fmt::format("{}: {}", file, fmt::join(parts, "; "));
}

std::vector<std::string> doubts_about(const TableLayout& layout, const FirstRows& rows,
                                      const TableOptions& options, const std::string& file) {
  const size_t used = layout.target ? 2 : 1;
  if (options.source_column.empty() && layout.width > used &&
      counts_rows(rows, layout.source, layout.header_line)) {
    return {fmt::format(
        "{}: the sources, in column {}, look like row numbers; --source-column and --target-column "
        "choose others",
        file, layout.source + 1)};
  }
  return {};
}

}  // namespace regard
