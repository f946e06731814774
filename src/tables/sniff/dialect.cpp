#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "base/text_parts.h"
#include "tables/names.h"
#include "tables/rows/csv_parser.h"
#include "tables/rows/json_rows.h"
#include "tables/rows/separated_rows.h"
#include "tables/sniff/sniff.h"
#include "tables/sniff/word_formats.h"

namespace regard {
namespace {

// How well some lines read in one dialect. Blank rows are not counted.
struct Fit {
  Dialect dialect;
  size_t titles = 0;             // the rows of one cell that come before any wider or broken row
  size_t rows = 0;               // all the others
  size_t width = 0;              // their usual one, if that is two or more
  size_t agreeing = 0;           // the rows that have it
  size_t spaced = 0, tight = 0;  // cells after a separator that start with a space, or other text
  bool has_quoted_cell = false, has_bad_quote = false;

  bool is_even() const { return agreeing > titles && 10 * agreeing >= 9 * rows; }
};

Fit fit_of(const FirstRows& lines, const Dialect& dialect) {
  Fit fit{dialect};
  CsvParser parser(dialect.separator.front(), dialect.padded);
  const std::string opening = std::string(dialect.separator) + '"';
  auto outcome = CsvParser::Outcome::row;
  FirstRows wide;
  for (const RawRow& line : lines) {
    if (line.was_cut) continue;
    const std::string& text = line.cells.front();
    const bool is_csv = dialect.format == TableFormat::csv;
    if (is_csv) outcome = parser.feed(text);
    fit.rows += outcome == CsvParser::Outcome::bad_quote ? 1 : 0;
    fit.has_bad_quote |= outcome == CsvParser::Outcome::bad_quote;
    const bool has_opening = text.find(opening) != text.npos;
    fit.has_quoted_cell |= has_opening || text.starts_with('"');
    if (outcome != CsvParser::Outcome::row) continue;
    RawRow row{is_csv ? parser.take_cells() : split_cells(text, dialect.separator)};
    if (row.blank()) continue;
    ++(row.cells.size() == 1 && fit.rows == 0 ? fit.titles : fit.rows);
    // Before a quote, a writer may leave the space out.
    for (size_t i = 1; i < row.cells.size() && !has_opening; ++i) {
      if (!row.cells[i].empty()) ++(row.cells[i].front() == ' ' ? fit.spaced : fit.tight);
    }
    if (row.cells.size() > 1) wide.push_back(std::move(row));
  }
  fit.has_bad_quote |= outcome == CsvParser::Outcome::inside_quotes;
  fit.width = usual_width(wide);
  for (const RawRow& row : wide) fit.agreeing += row.cells.size() == fit.width ? 1 : 0;
  return fit;
}

Fit csv_fit(const FirstRows& lines, std::string_view separator) {
  const Fit exact = fit_of(lines, {TableFormat::csv, separator});
  if (exact.tight > 0) return exact;
  const Fit padded = fit_of(lines, {TableFormat::csv, separator, true});
  return padded.agreeing + (exact.spaced > 0 ? 1 : 0) > exact.agreeing ? padded : exact;
}

size_t lines_with(const FirstRows& lines, std::string_view text) {
  return std::ranges::count_if(lines, [&](const RawRow& line) {
    return line.filled() > 0 && line.cells.front().find(text) != std::string::npos;
  });
}

// The first of `lines` is not blank.
struct DialectSearch {
  const std::string& path;
  FirstRows lines;
  bool one_column_will_do, is_utf16;

  const std::string& first = lines.front().cells.front();
  TableFormat hint = format_by_extension(path);
  Fit commas = csv_fit(lines, ","), semicolons = csv_fit(lines, ";");
  size_t tabs = lines_with(lines, "\t"), pipes = lines_with(lines, "|||");

  Dialect in_format(TableFormat format) const {
    for (const std::string_view separator : {",", ";", "\t", "|"}) {  // as Excel states it
      if (format == TableFormat::tsv || !(first.starts_with("sep=") || first.starts_with("SEP=")) ||
          first.size() == 4 || first.find_first_not_of(separator, 4) != first.npos) {
        continue;
      }
      Dialect dialect = csv_fit(lines, separator).dialect;
      dialect.separator_line = lines.front().number;
      return dialect;
    }
    if (format == TableFormat::automatic) return by_content();
    if (format == TableFormat::lexicon) return lexicon_dialect(lines);
    if (format == TableFormat::csv) return as_csv(true).value_or(commas.dialect);
    if (format == TableFormat::csv_comma) return commas.dialect;
    if (format == TableFormat::csv_semicolon) return semicolons.dialect;
    if (format == TableFormat::csv_tab) return {TableFormat::csv};
    if (format == TableFormat::pipes)
      return {format, pipes > 0 || one_column_will_do ? "|||" : "|"};
    return {format};
  }

  Dialect by_content() const {
    if (is_json_object(first)) return {TableFormat::jsonl};
    if (const auto words = pipes == 0 ? find_word_format(lines, hint) : std::nullopt) return *words;
    const Fit& csv = semicolons.agreeing > commas.agreeing ? semicolons : commas;
    if (hint != TableFormat::csv || csv.agreeing <= std::max(tabs, pipes)) {
      const bool is_most = 2 * std::max(tabs, pipes) >= lines_with(lines, "");
      if (tabs >= std::max<size_t>(pipes, 1) && (is_most || hint == TableFormat::tsv)) {
        return with_any_quoting({TableFormat::tsv});
      }
      if (is_most) return {TableFormat::pipes, "|||"};
      // JSON that is not a record a line is still JSON, and its reader says what is wrong with it.
      if (hint == TableFormat::jsonl || first == "[" || first == "{" || first.starts_with("[{\"") ||
          first.starts_with("{\"")) {
        return {TableFormat::jsonl};
      }
    }
    const Fit bars = fit_of(lines, {TableFormat::pipes, "|"});
    if (pipes == 0 && bars.is_even() && (!one_column_will_do || bars.agreeing > 1) &&
        bars.agreeing + (csv.dialect.padded ? 1 : 0) > csv.agreeing) {
      return with_any_quoting(bars.dialect);
    }
    if (const auto dialect = as_csv(hint == TableFormat::csv)) return *dialect;
    if (pipes > tabs) return {TableFormat::pipes, "|||"};
    if (tabs > 0 || one_column_will_do) return with_any_quoting({TableFormat::tsv});
    refuse(
        "{}, line {}: no tab, comma, semicolon or bar parts the rows into columns; put a tab "
        "between source and target, or give two line-aligned files of plain text",
        path, lines.front().number);
  }

  // Tabs and bars have no quoting, but for Excel's "Unicode Text" and in a file named as CSV.
  Dialect with_any_quoting(const Dialect& plain) const {
    const Fit quoted = csv_fit(lines, plain.separator);
    const bool is_expected = is_utf16 || (hint == TableFormat::csv && quoted.has_quoted_cell);
    return is_expected && !quoted.has_bad_quote ? quoted.dialect : plain;
  }

  std::optional<Dialect> as_csv(bool is_expected) const {
    const auto is_table = [&](const Fit& fit) {
      if (fit.agreeing == 0) return false;
      if (!one_column_will_do) return is_expected || 2 * fit.agreeing >= fit.rows;
      if (is_expected) return 2 * fit.agreeing >= fit.rows + fit.titles;
      // A list of sentences has commas too, but unevenly, and with spaces after them.
      return hint != TableFormat::tsv && !fit.dialect.padded && fit.is_even();
    };
    const size_t by_commas = is_table(commas) ? commas.agreeing : 0;
    const size_t by_semicolons = is_table(semicolons) ? semicolons.agreeing : 0;
    if (by_commas != by_semicolons)
      return (by_semicolons > by_commas ? semicolons : commas).dialect;
    if (by_commas > 0) {
      refuse(
          "{}: commas and semicolons part its rows equally well; say which is the separator, with "
          "--table-format csv-comma or --table-format csv-semicolon",
          path);
    }
    if (!is_expected) return {};
    // One column, whose cells may hold whichever separator was not in use. Or else broken quoting,
    // which the reader will name.
    if (one_column_will_do) return (semicolons.rows < commas.rows ? semicolons : commas).dialect;
    if (lines_with(lines, ",") + lines_with(lines, ";") == 0) return {};
    return (lines_with(lines, ";") > lines_with(lines, ",") ? semicolons : commas).dialect;
  }
};

// "#, English, German" and "#tag, #Tag" are rows, as the table's separator shows.
bool is_row_of(const Fit& table, const RawRow& line) {
  // CMUdict has "#HASH-MARK".
  if (table.dialect.format == TableFormat::lexicon) return line.cells.front().find(' ') > 2;
  if (table.dialect.is_keyed()) return false;
  if (table.width == 0) return true;
  const Fit own = fit_of({line}, table.dialect);
  if (table.dialect.format != TableFormat::csv) return own.width > 0;
  return own.width == table.width && (own.spaced == 0 || line.cells.front().find(' ') > 2);
}

bool has_text(const RawRow& line) { return line.filled() > 0; }

// As in a list where a word is indented, or ends in a tab.
bool has_only_stray_tabs(const FirstRows& lines) {
  const auto has_inner_tab = [](const RawRow& line) {
    return has_text(line) && trimmed(line.cells[0]).find('\t') != std::string::npos;
  };
  const size_t tabs = lines_with(lines, "\t");
  return tabs > 0 && 2 * tabs <= lines_with(lines, "") &&
         std::ranges::none_of(lines, has_inner_tab);
}

}  // namespace

bool is_xml(std::string_view path, std::string_view first_bytes, TableFormat stated) {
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
                     NeededSides sides, bool is_utf16) {
  if (options.format == TableFormat::lines) return {TableFormat::lines};
  const auto first = std::ranges::find_if(lines, has_text);
  if (first == lines.end()) return {};
  auto body = std::find_if(first, lines.end(), [](const RawRow& line) {
    return has_text(line) && !line.cells[0].starts_with('#') && !line.cells[0].starts_with("//");
  });
  if (body == lines.end()) body = first;
  const bool one_column_will_do = sides == NeededSides::source && !options.names_features() &&
                                  column_number(options.source_column).value_or(1) == 1;
  const DialectSearch search{path, {body, lines.end()}, one_column_will_do, is_utf16};
  Fit table = fit_of(search.lines, search.in_format(options.format));
  if (one_column_will_do && options.format == TableFormat::automatic &&
      options.target_column.empty() && table.dialect.separator == "\t" &&
      !table.dialect.has_words() && !table.dialect.is_keyed() && has_only_stray_tabs(lines))
    return {TableFormat::lines};
  const auto top = std::find_if(
      first, body, [&](const RawRow& line) { return has_text(line) && is_row_of(table, line); });
  if (top != first) table.dialect.comment_lines = top->number - 1;
  return table.dialect;
}

bool looks_like_table(const std::string& path, const FirstRows& lines) try {
  const Dialect dialect = find_dialect(path, lines, {}, NeededSides::source);
  const Fit fit = fit_of(lines, dialect);
  if (dialect.format == TableFormat::lexicon) return has_table_extension(path);
  // Numbers and glosses have commas and bars, and evenly too.
  return dialect.is_keyed() ||
         (fit.is_even() &&
          (dialect.separator == "\t" || dialect.separator == "|||" || has_table_extension(path)));
} catch (const InputError&) {
  return has_table_extension(path);
}

}  // namespace regard
