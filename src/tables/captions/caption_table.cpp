#include "tables/captions/caption_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "tables/table_reader.h"

namespace regard {
namespace {

std::string_view cell_of(const TableRow& row, size_t column) {
  return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
}

// For each column, the sum of what `measure` gives for its cells.
template <class Measure>
std::vector<size_t> by_column(std::span<const TableRow> rows, size_t width, Measure measure) {
  std::vector<size_t> sums(width);
  for (const TableRow& row : rows) {
    for (size_t c = 0; c < std::min(width, row.cells.size()); ++c) sums[c] += measure(row.cells[c]);
  }
  return sums;
}

std::optional<size_t> column_of_pictures(std::span<const TableRow> rows, size_t width) {
  const std::vector<size_t> pictures = by_column(rows, width, [](std::string_view cell) {
    return is_named_like_picture(picture_name_in(cell)) ? 1 : 0;
  });
  for (size_t column = 0; column < width; ++column) {
    if (2 * pictures[column] >= rows.size()) return column;
  }
  return std::nullopt;
}

// Numbers are no words, and an address or a file's name is one.
size_t words_in(std::string_view cell) {
  return std::ranges::count_if(split_words(cell), [](std::string_view word) {
    return has_only_letters(split_characters(word).front());
  });
}

std::vector<size_t> columns_of_captions(std::span<const TableRow> rows,
                                        std::span<const std::string> names, size_t width,
                                        size_t pictures) {
  std::vector<size_t> named;
  std::vector<size_t> wordiest;
  size_t most = 0;
  const std::vector<size_t> words_by_column = by_column(rows, width, words_in);
  for (size_t column = 0; column < width; ++column) {
    const size_t words = column == pictures ? 0 : words_by_column[column];
    if (words == 0) continue;
    if (column < names.size() && to_case(names[column], LetterCase::lower).starts_with("caption")) {
      named.push_back(column);
    }
    if (words > most) wordiest = {column};
    most = std::max(most, words);
  }
  return named.empty() ? wordiest : named;
}

}  // namespace

std::string as_one_line(const std::string& text) { return on_one_line(as_cell(text, false)); }

std::string picture_name_in(std::string_view cell) {
  cell = trimmed(cell);
  const size_t mark = cell.find_last_not_of("0123456789");
  const bool is_numbered = mark != cell.npos && mark + 1 < cell.size() && cell[mark] == '#';
  return std::string(is_numbered ? cell.substr(0, mark) : cell);
}

CaptionFile read_caption_table(const std::string& path, const TableOptions& options) {
  TableOptions untagged = options;
  untagged.features_column = "none";
  untagged.sources_are_names = true;
  TableReader table(path, untagged, NeededSides::both, ReadMode::whole);
  std::vector<TableRow> all;
  for (TableRow row; table.next(row);) {
    if (row.kind == RowKind::data) all.push_back(row);
  }
  std::span<const TableRow> rows = all;
  const TableLayout& layout = table.layout();
  std::optional<size_t> pictures;
  if (!options.names_columns() && !rows.empty()) pictures = column_of_pictures(rows, layout.width);
  std::vector<std::string> names = layout.names;
  const bool opens_with_names = pictures && names.empty() && options.header != HeaderRow::no &&
                                extension_of(picture_name_in(cell_of(rows[0], *pictures))).empty();
  if (opens_with_names) {
    names = rows[0].cells;
    rows = rows.subspan(1);
  }
  std::vector<size_t> columns;
  if (pictures) columns = columns_of_captions(rows, names, layout.width, *pictures);

  CaptionFile read{.notes = {table.note()}, .warnings = table.warnings()};
  for (const TableRow& row : rows) {
    const std::string name =
        picture_name_in(columns.empty() ? row.source : cell_of(row, *pictures));
    if (name.size() > kLongestPictureName) {
      refuse("{}, {}: a picture's name is longer than {} bytes; check --source-column",
             table.name(), table.place(row.number), kLongestPictureName);
    }
    if (columns.empty()) read.captions.push_back({name, row.target});
    for (const size_t column : columns) {
      if (column != columns.front() && column >= row.cells.size()) break;
      if (column != columns.front() && is_blank(row.cells[column])) continue;
      read.captions.push_back({name, as_one_line(std::string(cell_of(row, column)))});
    }
  }
  if (columns.empty()) return read;
  for (const std::string& doubt : layout.doubts) std::erase(read.warnings, doubt);
  for (size_t& column : columns) ++column;
  read.notes = {fmt::format(
      "{}: {}; pictures in column {}, and {} in column{} {}, the first {} -> {}", table.name(),
      names.empty() ? "no header" : "a header", *pictures + 1,
      counted(read.captions.size(), "caption"), columns.size() > 1 ? "s" : "",
      fmt::join(columns, ", "), excerpt(read.captions[0].image), excerpt(read.captions[0].text))};
  return read;
}

}  // namespace regard
