#include "tables/table_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "tables/names.h"
#include "tables/rows/json_rows.h"
#include "tables/rows/separated_rows.h"
#include "tables/rows/tmx_rows.h"
#include "tables/rows/word_rows.h"
#include "tables/sniff/sniff.h"
#include "tables/workbooks/sheet_rows.h"

namespace regard {
namespace {

// Joined files repeat their header, perhaps after a byte-order mark or in other letter case.
bool repeats_header(const std::vector<std::string>& cells, const std::vector<std::string>& names) {
  constexpr size_t kSlack = 8;
  const auto same = [](const std::string& cell, const std::string& name) {
    return cell.size() <= name.size() + kSlack && folded_name(cell) == folded_name(name);
  };
  // In a single column, the header's word may well be one of the list.
  return names.size() > 1 && std::ranges::equal(cells, names, same);
}

// As where tables with other columns, or the same in another order, were joined.
bool is_another_header(const std::vector<std::string>& cells,
                       const std::vector<std::string>& names) {
  const auto is_name = [&](const std::string& cell) {
    return !cell.empty() && std::ranges::count(names, cell) > 0;
  };
  return names.size() > 1 && std::ranges::any_of(cells, is_name) &&
         (std::ranges::is_permutation(cells, names) || holds_column_names(cells));
}

bool has_text_beyond(const RawRow& row, size_t columns) {
  return row.cells.size() > columns &&
         !std::ranges::all_of(std::span(row.cells).subspan(columns), is_blank);
}

}  // namespace

TableReader::TableReader(const std::string& path, TableOptions options, NeededSides sides,
                         ReadMode reading)
    : options_(std::move(options)),
      sides_(sides),
      reading_(reading),
      file_(path, options_.text),
      lines_(line_rows(file_, reading), reading) {}

// Does nothing while only blank lines have come.
void TableReader::open_rows() {
  if (!std::exchange(began_, true)) {
    const std::string_view start = file_.first_bytes();
    if (starts_like_zip(start)) {
      layout_.dialect = {TableFormat::workbook};
      rows_.emplace(sheet_rows(file_, options_.sheet), reading_);
    } else if (is_xml(name(), start, options_.format)) {
      layout_.dialect = {TableFormat::tmx};
      rows_.emplace(tmx_rows(file_, options_), reading_);
    } else if (const std::string ending = extension_of(name());
               options_.format == TableFormat::automatic && start.starts_with('<') &&
               (ending == ".html" || ending == ".htm" || ending == ".xls")) {
      refuse("{} is a web page, not a table; open it in your spreadsheet, and save it as CSV UTF-8",
             name());
    }
    if (rows_) return;
  }
  const FirstRows& lines = lines_.sample();
  if (!lines_.holds_text()) return;
  layout_.dialect =
      find_dialect(name(), lines, options_, sides_, file_.marked_encoding().starts_with("UTF-16"));
  while (lines.front().number <= layout_.dialect.comment_lines)
    lines_.next(comments_.emplace_back());
  const TableFormat format = layout_.dialect.format;
  rows_.emplace(format == TableFormat::jsonl     ? json_rows(lines_, name())
                : format == TableFormat::lexicon ? lexicon_rows(lines_, layout_.dialect)
                : format == TableFormat::conllu  ? conllu_rows(lines_, name())
                                                 : separated_rows(lines_, layout_.dialect, name()),
                reading_);
}

// Does nothing while only blank rows have come.
void TableReader::settle_layout() {
  try {
    if (!rows_) open_rows();
    if (!rows_) return;
    const FirstRows& rows = rows_->sample();
    if (!rows_->holds_text()) return;
    layout_ = find_layout(layout_.dialect, rows, rows_->source().keys(), options_, sides_, name());
  } catch (const InputError& error) {
    // A fault that cut the sample short is the likelier cause.
    lines_.throw_any_fault();
    if (rows_) rows_->throw_any_fault();
    if (layout_.dialect.format != TableFormat::workbook || !rows_) throw;
    refuse("{} ({})", error.what(), fmt::join(rows_->source().remarks(), "; "));
  }
}

bool TableReader::next(TableRow& result) {
  if (layout_.width == 0) settle_layout();
  RawRow row;
  if (!comments_.empty()) {
    row = std::move(comments_.front());
    comments_.pop_front();
  } else if (!(rows_ ? *rows_ : lines_).next(row)) {
    return false;
  }
  number_ = row.number;
  result = {};
  result.number = row.number;
  result.kind = classify(row);
  result.was_cut = row.was_cut;
  if (result.kind == RowKind::data) {
    if (!row.was_cut) take_sides(row, result);
    if (!row.was_cut && layout_.prefix) result.prefix = text_in(row, *layout_.prefix);
    tally_.padded += is_padded(result) ? 1 : 0;
    if (tally_.data++ == 0) tally_.first = static_cast<const TextPair&>(result);
  }
  result.cells = std::move(row.cells);
  result.record = std::move(row.record);
  return true;
}

RowKind TableReader::classify(const RawRow& row) {
  if (row.number == layout_.header_line) return RowKind::header;
  const auto count_as = [](size_t& count, RowKind kind) {
    ++count;
    return kind;
  };
  if (row.is_comment || row.number <= layout_.dialect.comment_lines) {
    return count_as(row.blank() ? tally_.blank : tally_.comments, RowKind::title);
  }
  if (row.blank()) {
    // The gap after a title belongs to neither the data nor its answers.
    const bool is_gap = row.number < layout_.first_line && !titles_.empty();
    return count_as(tally_.blank, is_gap ? RowKind::title : RowKind::blank);
  }
  if (row.number < layout_.first_line) titles_.push_back(row.cells);
  if (row.number < layout_.first_line ||
      (row.cells.size() < layout_.width && std::ranges::count(titles_, row.cells) > 0)) {
    return count_as(tally_.titles, RowKind::title);
  }
  if (layout_.header_line > 0 && repeats_header(row.cells, layout_.names)) {
    return count_as(tally_.repeated_headers, RowKind::header);
  }
  if (layout_.header_line > 0 && other_header_ == 0 && is_another_header(row.cells, layout_.names))
    other_header_ = row.number;
  if (layout_.dialect.format == TableFormat::tmx &&
      (is_blank(row.cells[layout_.source]) ||
       (layout_.target && is_blank(row.cells[*layout_.target])))) {
    return count_as(tally_.incomplete_units, RowKind::blank);
  }
  return RowKind::data;
}

void TableReader::check_width(const RawRow& row) {
  const Dialect& dialect = layout_.dialect;
  if (dialect.is_keyed() || dialect.format == TableFormat::workbook) return;
  if (row.cells.size() == 1 && (layout_.source > 0 || layout_.target || layout_.features)) {
    refuse("{}: the row has no {}; {}", where(), dialect.separator_name(),
           tally_.data == 0 && layout_.header_line == 0
               ? "if it is a title, delete it, or add --header yes if a header follows"
               : "put one between its columns, or give two line-aligned files");
  }
  if (dialect.format == TableFormat::csv && has_text_beyond(row, layout_.width)) {
    refuse(
        "{}: the row has {} cells but the table has {}; put quotes around a cell that holds a {}",
        where(), row.cells.size(), counted(layout_.width, "column"), dialect.separator_name());
  }
  const bool has_header = layout_.header_line > 0;
  if (!dialect.has_words() &&
      has_text_beyond(row, has_header ? layout_.names.size() : layout_.width) &&
      !(layout_.may_have_probabilities && has_probabilities_between(row.cells)) &&
      wide_rows_++ == 0) {
    first_wide_row_ = row.number;
  }
}

// On one line. Spreadsheets may leave out the empty cells at a row's end.
std::string TableReader::text_in(const RawRow& row, size_t column) {
  if (column >= row.cells.size()) return "";
  if (column != layout_.features && std::ranges::count(row.lists, column) > 0) {
    refuse(
        "{}: {} is a list, which only features may be; give one text, and a line of its own to "
        "each alternative",
        where(), excerpt(layout_.names[column]));
  }
  const std::string& text = row.cells[column];
  if (text.find('\n') == text.npos) return text;
  ++tally_.joined_cells;
  return as_cell(text);
}

void TableReader::take_sides(const RawRow& row, TextPair& pair) {
  check_width(row);
  pair.source = text_in(row, layout_.source);
  if (layout_.target) {
    const bool is_last = layout_.may_have_probabilities && has_probabilities_between(row.cells);
    pair.other_targets =
        answers_in(text_in(row, is_last ? row.cells.size() - 1 : *layout_.target), pair.source);
    pair.probability = is_last ? as_real(row.cells[1]).value_or(1) : row.probability;
    pair.target = std::move(pair.other_targets.front());
    pair.other_targets.erase(pair.other_targets.begin());
    tally_.other_answers += pair.other_targets.size();
    tally_.with_probabilities += is_last ? 1 : 0;
  }
  if (!layout_.features) return;
  if (is_blank(pair.source)) return pair.source.clear();  // tags alone are no source
  std::string tags = text_in(row, *layout_.features);
  std::ranges::replace(pair.source, '\t', ' ');
  std::ranges::replace(tags, '\t', ' ');
  pair.source += '\t' + tags;
}

std::string TableReader::place(int64_t number) const { return layout_.dialect.place(number); }

std::string TableReader::where() const { return fmt::format("{}, {}", name(), place(number_)); }

std::string TableReader::note() const {
  return tally_.describe(name(), layout_,
                         rows_ ? rows_->source().remarks() : std::vector<std::string>());
}

std::string TableReader::why_empty() const {
  std::string reason = name() + " is empty";
  if (tally_.incomplete_units > 0) {
    reason = fmt::format("no unit of {} has both languages", name());
  } else if (layout_.header_line > 0) {
    reason =
        fmt::format("{} has a header ({}) but no rows beneath it", name(), excerpts(layout_.names));
  } else if (tally_.blank > 0) {
    reason += " but for " + counted(tally_.blank, "blank row");
  }
  if (layout_.dialect.format != TableFormat::workbook) return reason;
  return fmt::format("{} ({})", reason, fmt::join(rows_->source().remarks(), "; "));
}

std::vector<std::string> TableReader::warnings() const {
  if (!rows_) return {};
  std::vector<std::string> all = rows_->source().warnings();
  all.insert(all.end(), layout_.doubts.begin(), layout_.doubts.end());
  if (other_header_ > 0) {
    all.push_back(fmt::format(
        "{}, {}: this looks like the header of another table, but it and the rows under it were "
        "read by the first header; give each table a file of its own",
        name(), place(other_header_)));
  }
  if (wide_rows_ > 0) {
    all.push_back(fmt::format(
        "{}, {}: the row has more cells than the {} ({} in all); look for a stray {}", name(),
        place(first_wide_row_), layout_.header_line > 0 ? "header" : "first rows",
        counted(wide_rows_, "such row"), layout_.dialect.separator_name()));
  }
  return all;
}

}  // namespace regard
