#include "tables/table_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "tables/names.h"
#include "tables/rows/csv_parser.h"
#include "tables/rows/word_rows.h"

namespace regard {
namespace {

// As in -3, -0.5, -1,5 and -2e-3.
bool is_negative_number(std::string_view text) {
  const auto skip = [&](std::string_view any, size_t most = std::string_view::npos) {
    const size_t count = std::min({text.find_first_not_of(any), text.size(), most});
    text.remove_prefix(count);
    return count > 0;
  };
  constexpr std::string_view kDigits = "0123456789";
  if (!skip("-", 1)) return false;
  bool has_digits = skip(kDigits);
  while (skip(".,", 1)) {
    has_digits = skip(kDigits);
    if (!has_digits) return false;
  }
  if (has_digits && skip("eE", 1)) {
    skip("+-", 1);
    has_digits = skip(kDigits);
  }
  return has_digits && text.empty();
}

bool would_be_formula(std::string_view cell) {
  // A spreadsheet may drop leading spaces, and takes quotes for quoting even in TSV.
  cell.remove_prefix(std::min(cell.find_first_not_of(" \n\""), cell.size()));
  return cell.find_first_of("=+-@\t\r") == 0 && !is_negative_number(cell);
}

}  // namespace

std::string guard_formula(std::string_view cell) {
  return (would_be_formula(cell) ? "'" : "") + std::string(cell);
}

std::string unguard_formula(std::string_view cell) {
  if (cell.starts_with('\'') && would_be_formula(cell.substr(1))) cell.remove_prefix(1);
  return std::string(cell);
}

Dialect TableWriter::dialect() const {
  const Dialect& read = table_.layout().dialect;
  if (named_format_ == TableFormat::tsv) return {};
  if (read.format == TableFormat::csv && read.separator == ";") return read;
  const bool has_none = read.is_keyed() || read.format == TableFormat::workbook;
  return has_none || named_format_ == TableFormat::csv ? Dialect{TableFormat::csv, ","} : read;
}

std::string TableWriter::write(const TableRow& row, std::span<const std::string> outputs) {
  std::string lines;
  if (table_.layout().width > 0 && !std::exchange(wrote_beginning_, true)) lines = beginning();
  wrote_a_line_ = true;
  if (row.kind == RowKind::header) return lines + widened(row.cells, added_names());
  if (row.kind == RowKind::title || row.cells.empty()) return lines + line_of(row.cells);
  std::vector<std::string> cells = row.cells;
  // Where only some rows have MFA's numbers, those follow the new columns.
  if (table_.layout().may_have_probabilities && cells.size() > table_.layout().width &&
      has_probabilities_between(cells))
    std::rotate(cells.begin() + 1, cells.end() - 1, cells.end());
  return lines + widened(std::move(cells), outputs);
}

std::string TableWriter::beginning() const {
  const std::string mark = table_.had_byte_order_mark() ? "\uFEFF" : table_opening(dialect());
  const TableLayout& layout = table_.layout();
  return (wrote_a_line_ ? "" : mark) +
         (layout.dialect.is_keyed() ? widened(layout.names, added_names()) : "");
}

std::vector<std::string> TableWriter::added_names() const {
  std::string name = "output";
  while (!columns_named(table_.layout().names, name).empty()) name.insert(0, "new ");
  std::vector<std::string> names;
  for (size_t output = 1; output <= outputs_; ++output) {
    names.push_back(output == 1 ? name : fmt::format("{} {}", name, output));
    if (with_links_) names.push_back(names.back() + " links");
  }
  if (with_confidence_) names.insert(names.end(), {"confidence", "checks"});
  for (size_t output = 2; with_confidence_ && output <= outputs_; ++output)
    names.push_back(fmt::format("confidence {}", output));
  return names;
}

// The new columns are in the same place in every row. Cells beyond the table's width follow them.
std::string TableWriter::widened(std::vector<std::string> cells,
                                 std::span<const std::string> added) const {
  const size_t width = table_.layout().width;
  if (width == 0) return "\n";
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  cells.resize(std::max(cells.size(), width));
  std::ranges::copy(added, cells.insert(cells.begin() + width, added_columns_, std::string()));
  return line_of(cells);
}

std::string TableWriter::line_of(std::span<const std::string> cells) const {
  return table_line(dialect(), cells);
}

std::string table_line(const Dialect& form, std::span<const std::string> cells, Formulas formulas) {
  const bool is_csv = form.format == TableFormat::csv;
  const bool is_pipes = form.format == TableFormat::pipes;
  const std::string separator = fmt::format("{0}{1}{0}", is_pipes ? " " : "", form.separator);
  std::vector<std::string> written;
  written.reserve(cells.size());
  for (std::string cell : cells) {
    if (!is_csv) {
      // With no quoting, these would start another cell or row.
      std::ranges::replace_if(
          cell, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
      if (form.separator == "|") std::ranges::replace(cell, '|', '/');
      for (size_t at = 0; is_pipes && (at = cell.find("|||", at)) != cell.npos;) {
        cell.insert(at + 2, " ");
      }
    }
    if (formulas == Formulas::guarded) cell = guard_formula(cell);
    // Either separator is quoted, since a spreadsheet goes by its locale.
    const bool needs_quotes = cell.find_first_of((separator == "\t" ? "\"\r\n" : ",;\t\"\r\n") +
                                                 separator) != cell.npos ||
                              cell.starts_with(' ') || cell.ends_with(' ');
    written.push_back(is_csv && needs_quotes ? csv_quoted(cell) : cell);
  }
  return fmt::format("{}\n", fmt::join(written, separator));
}

}  // namespace regard
