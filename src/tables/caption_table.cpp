#include "tables/caption_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/fail.h"
#include "base/file_kinds.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "tables/table_reader.h"
#include "tables/wording.h"

namespace regard {
namespace {

std::string_view cell_of(const TableRow& row, size_t column) {
  return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
}

bool names_picture(const TableRow& row, size_t column) {
  return is_named_like_picture(picture_name_in(cell_of(row, column)));
}

std::optional<size_t> column_of_pictures(std::span<const TableRow> rows, size_t width) {
  for (size_t column = 0; column < width; ++column) {
    const auto has_one = [&](const TableRow& row) { return names_picture(row, column); };
    if (2 * std::ranges::count_if(rows, has_one) >= std::ssize(rows)) return column;
  }
  return std::nullopt;
}

// Numbers are no words, and an address or a file's name is one.
size_t words_in(std::span<const TableRow> rows, size_t column) {
  size_t words = 0;
  for (const TableRow& row : rows) {
    for (const std::string_view word : split_words(cell_of(row, column))) {
      words += has_only_letters(split_characters(word).front()) ? 1 : 0;
    }
  }
  return words;
}

std::vector<size_t> columns_of_captions(std::span<const TableRow> rows,
                                        std::span<const std::string> names, size_t width,
                                        size_t pictures) {
  std::vector<size_t> named;
  std::vector<size_t> wordiest;
  size_t most = 0;
  for (size_t column = 0; column < width; ++column) {
    const size_t words = column == pictures ? 0 : words_in(rows, column);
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

std::string as_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return text;
}

std::string picture_name_in(std::string_view cell) {
  cell = trimmed(cell);
  const size_t mark = cell.find_last_not_of("0123456789");
  const bool is_numbered = mark != cell.npos && mark + 1 < cell.size() && cell[mark] == '#';
  return std::string(is_numbered ? cell.substr(0, mark) : cell);
}

CaptionFile read_caption_table(const std::string& path, const TableOptions& options) {
  TableOptions untagged = options;
  untagged.features_column = "none";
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
    if (columns.empty()) read.captions.push_back({picture_name_in(row.source), row.target});
    for (const size_t column : columns) {
      if (column != columns.front() && is_blank(cell_of(row, column))) continue;
      read.captions.push_back({picture_name_in(cell_of(row, *pictures)),
                               as_one_line(std::string(cell_of(row, column)))});
    }
  }
  if (columns.empty()) return read;
  for (size_t& column : columns) ++column;
  read.notes = {fmt::format(
      "{}: {}; pictures in column {}, and {} in column{} {}, the first {} -> {}", table.name(),
      names.empty() ? "no header" : "a header", *pictures + 1,
      counted(read.captions.size(), "caption"), columns.size() > 1 ? "s" : "",
      fmt::join(columns, ", "), excerpt(read.captions[0].image), excerpt(read.captions[0].text))};
  return read;
}

}  // namespace regard
