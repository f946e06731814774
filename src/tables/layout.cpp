#include "tables/layout.h"

#include <fmt/format.h>

#include "base/unicode.h"
#include "base/wording.h"
#include "io/file_kinds.h"

namespace regard {

std::string Dialect::separator_name() const {
  if (separator == "|||") return "|||";
  if (separator == "\t") return "tab";
  return separator == "," ? "comma" : separator == ";" ? "semicolon" : "bar";
}

std::string Dialect::name() const {
  switch (format) {
    case TableFormat::csv:
      return fmt::format("CSV with {}s{}", separator_name(), padded ? " and spaces" : "");
    case TableFormat::jsonl:
      return "JSON Lines";
    case TableFormat::pipes:
      return fmt::format("text parted by {}", separator);
    case TableFormat::tmx:
      return "TMX";
    case TableFormat::lines:
      return "plain lines";
    case TableFormat::lexicon:
      return has_probabilities ? "a lexicon with probabilities" : "a lexicon";
    case TableFormat::conllu:
      return "CoNLL-U";
    case TableFormat::workbook:
      return "a workbook";
    default:
      return "TSV";
  }
}

std::string Dialect::place(int64_t number) const {
  if (format == TableFormat::workbook) return fmt::format("row {}", number);
  return fmt::format("{} {}", format == TableFormat::tmx ? "unit" : "line", number);
}

std::string TableLayout::describe(size_t column) const {
  const bool is_named = column < names.size() && !is_blank(names[column]);
  return is_named ? excerpt(names[column]) : fmt::format("column {}", column + 1);
}

ColumnNames TableLayout::chosen_names() const {
  const auto name_of = [&](std::optional<size_t> column) {
    return column && *column < names.size() ? names[*column] : "";
  };
  return {name_of(source), name_of(target)};
}

TableFormat format_by_extension(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".tsv" || extension == ".tab") return TableFormat::tsv;
  if (extension == ".csv") return TableFormat::csv;
  if (extension == ".jsonl" || extension == ".ndjson") return TableFormat::jsonl;
  if (extension == ".tmx") return TableFormat::tmx;
  if (extension == ".dict") return TableFormat::lexicon;
  if (extension == ".conllu") return TableFormat::conllu;
  return is_named_like_workbook(path) ? TableFormat::workbook : TableFormat::automatic;
}

bool has_table_extension(std::string_view path) {
  return format_by_extension(path) != TableFormat::automatic;
}

}  // namespace regard
