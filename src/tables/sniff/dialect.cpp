#include "tables/sniff/dialect.h"

#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "io/file_kinds.h"
#include "tables/rows/json_rows.h"
#include "tables/sniff/column_names.h"
#include "tables/sniff/csv_fit.h"

namespace regard {
namespace {

TableFormat format_by_extension(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".tsv" || extension == ".tab") return TableFormat::tsv;
  if (extension == ".csv") return TableFormat::csv;
  if (extension == ".jsonl" || extension == ".ndjson") return TableFormat::jsonl;
  if (extension == ".tmx") return TableFormat::tmx;
  return TableFormat::automatic;
}

// What is known of a file before its format is.
struct Clues {
  const std::string& path;
  const FirstRows& lines;
  const RawRow& first;  // that is not blank
  size_t line_count;
  TableFormat hint;
  bool one_column_will_do;

  const std::string& first_line() const { return first.cells.front(); }

  size_t lines_with(std::string_view separator) const {
    return std::ranges::count_if(lines, [&](const RawRow& line) {
      return line.filled() > 0 && line.cells.front().find(separator) != std::string::npos;
    });
  }
};

// Such files pass for UTF-8 lines, and would be misread without a word.
void check_is_lines_of_text(const Clues& clues) {
  const std::string& line = clues.first_line();
  if (line.size() > 3 && 3 * std::ranges::count(line, '\0') > std::ssize(line)) {
    refuse("{}, line {}: the text is full of zero bytes; if it is UTF-16, add --encoding {}",
           clues.path, clues.first.number, line.front() == '\0' ? "utf-16be" : "utf-16le");
  }
  constexpr std::string_view kSeparators = "\t,;|}";
  const size_t end = line.find('\r', line.find_first_of(kSeparators));
  if (clues.line_count == 1 && line.find('\t') == line.npos &&
      line.find_first_of(kSeparators, end) != line.npos) {
    refuse("{}: the rows seem to end in a bare CR; save the file with LF or CRLF line ends",
           clues.path);
  }
}

// Excel's own way to state the separator.
std::optional<Dialect> declared_dialect(const Clues& clues) {
  const std::string& line = clues.first_line();
  if (line.size() < 5 || !(line.starts_with("sep=") || line.starts_with("SEP="))) return {};
  const char separator = line[4];
  if (std::string_view(",;\t|").find(separator) == std::string_view::npos ||
      line.find_first_not_of(separator, 4) != line.npos) {
    return {};
  }
  Dialect dialect = fit_csv(clues.lines, separator).dialect;
  dialect.separator_line = clues.first.number;
  return dialect;
}

CsvFit better_fit(const CsvFit& commas, const CsvFit& semicolons, const Clues& clues) {
  if (commas.agreeing == semicolons.agreeing && commas.agreeing > 0) {
    refuse(
        "{}: commas and semicolons part its rows equally well; say which is the separator, with "
        "--table-format csv-comma or --table-format csv-semicolon",
        clues.path);
  }
  return semicolons.agreeing > commas.agreeing ? semicolons : commas;
}

std::optional<Dialect> csv_dialect(const Clues& clues, bool is_expected) {
  const CsvFit commas = fit_csv(clues.lines, ',');
  const CsvFit semicolons = fit_csv(clues.lines, ';');
  const auto is_table = [&](const CsvFit& fit) {
    if (fit.agreeing == 0) return false;
    if (!clues.one_column_will_do) return is_expected || 2 * fit.agreeing >= fit.rows;
    if (is_expected) return 2 * fit.agreeing >= fit.rows + fit.titles;
    // A list of sentences has commas too, but unevenly, and with spaces after them.
    return clues.hint != TableFormat::tsv && !fit.dialect.padded && fit.agreeing > fit.titles &&
           10 * fit.agreeing >= 9 * fit.rows;
  };
  if (is_table(commas) && is_table(semicolons)) {
    return better_fit(commas, semicolons, clues).dialect;
  }
  if (is_table(commas)) return commas.dialect;
  if (is_table(semicolons)) return semicolons.dialect;
  if (!is_expected) return {};
  // One column, whose cells may hold whichever separator was not in use. Or else broken quoting,
  // which the reader will name.
  if (clues.one_column_will_do)
    return (semicolons.rows < commas.rows ? semicolons : commas).dialect;
  if (commas.rows + semicolons.rows == 0) return {};
  return (clues.lines_with(";") > clues.lines_with(",") ? semicolons : commas).dialect;
}

// JSON that is not a record a line is still JSON, and its reader says what is wrong with it.
bool is_other_json(const Clues& clues) {
  const std::string& line = clues.first_line();
  return clues.hint == TableFormat::jsonl || line == "[" || line == "{" ||
         line.starts_with("[{\"") || line.starts_with("{\"");
}

Dialect dialect_by_content(const Clues& clues) {
  if (is_json_object(clues.first_line())) return {TableFormat::jsonl};
  const size_t tabs = clues.lines_with("\t");
  const size_t pipes = clues.lines_with("|||");
  const bool is_csv = clues.hint == TableFormat::csv &&
                      std::max(fit_csv(clues.lines, ',').agreeing,
                               fit_csv(clues.lines, ';').agreeing) > std::max(tabs, pipes);
  if (!is_csv) {
    if (tabs > 0 && clues.hint == TableFormat::tsv && tabs >= pipes) return {TableFormat::tsv};
    if (2 * std::max(tabs, pipes) >= clues.line_count) {
      return {tabs >= pipes ? TableFormat::tsv : TableFormat::pipes};
    }
    if (is_other_json(clues)) return {TableFormat::jsonl};
  }
  if (const auto csv = csv_dialect(clues, clues.hint == TableFormat::csv)) return *csv;
  if (pipes > tabs) return {TableFormat::pipes};
  if (tabs > 0 || clues.one_column_will_do) return {TableFormat::tsv};
  refuse(
      "{}, line {}: no tab, comma, semicolon or ||| parts the rows into columns; put a tab "
      "between source and target, or give two line-aligned files",
      clues.path, clues.first.number);
}

Dialect stated_dialect(const Clues& clues, TableFormat format) {
  switch (format) {
    case TableFormat::csv:
      return csv_dialect(clues, true).value_or(Dialect{TableFormat::csv});
    case TableFormat::csv_comma:
      return fit_csv(clues.lines, ',').dialect;
    case TableFormat::csv_semicolon:
      return fit_csv(clues.lines, ';').dialect;
    case TableFormat::csv_tab:
      return {TableFormat::csv, '\t'};
    default:
      return {format};
  }
}

}  // namespace

std::string Dialect::separator_name() const {
  if (format == TableFormat::pipes) return "|||";
  if (format != TableFormat::csv || separator == '\t') return "tab";
  return separator == ',' ? "comma" : separator == ';' ? "semicolon" : "bar";
}

std::string Dialect::name() const {
  switch (format) {
    case TableFormat::csv:
      return fmt::format("CSV with {}s{}", separator_name(), padded ? " and spaces" : "");
    case TableFormat::jsonl:
      return "JSON Lines";
    case TableFormat::pipes:
      return "text parted by |||";
    case TableFormat::tmx:
      return "TMX";
    case TableFormat::lines:
      return "plain lines";
    default:
      return "TSV";
  }
}

bool has_table_extension(std::string_view path) {
  return format_by_extension(path) != TableFormat::automatic;
}

bool is_tmx(std::string_view path, std::string_view first_bytes, TableFormat stated) {
  if (stated != TableFormat::automatic) return stated == TableFormat::tmx;
  // Without its zeros and its mark, the markup reads the same in any Unicode encoding.
  std::string start(first_bytes.substr(0, 4096));
  std::erase(start, '\0');
  start.erase(0, start.find_first_not_of("\xEF\xBB\xBF\xFE\xFF \t\r\n"));
  if (start.starts_with('<') && format_by_extension(path) == TableFormat::tmx) return true;
  if (start.starts_with("<!") && start.find("<tmx") != start.npos) return true;
  return start.starts_with("<?xml") || start.starts_with("<tmx");
}

Dialect find_dialect(const std::string& path, const FirstRows& lines, const TableOptions& options,
                     NeededSides sides) {
  const auto has_text = [](const RawRow& line) { return line.filled() > 0; };
  const auto first = std::ranges::find_if(lines, has_text);
  if (first == lines.end()) return {};
  const Clues clues{.path = path,
                    .lines = lines,
                    .first = *first,
                    .line_count = static_cast<size_t>(std::ranges::count_if(lines, has_text)),
                    .hint = format_by_extension(path),
                    .one_column_will_do = sides == NeededSides::source &&
                                          !options.names_features() &&
                                          column_number(options.source_column).value_or(1) == 1};
  if (options.format == TableFormat::lines) return {TableFormat::lines};
  check_is_lines_of_text(clues);
  if (options.format != TableFormat::tsv) {
    if (const auto declared = declared_dialect(clues)) return *declared;
  }
  if (options.format == TableFormat::automatic) return dialect_by_content(clues);
  return stated_dialect(clues, options.format);
}

}  // namespace regard
