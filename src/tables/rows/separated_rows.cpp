#include "tables/rows/separated_rows.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "tables/rows/csv_parser.h"

namespace regard {
namespace {

void check_columns(const RawRow& row, const std::string& file) {
  if (row.cells.size() <= kMostColumns) return;
  refuse("{}, line {}: the row has more than {} columns; keep the ones that are needed", file,
         row.number, kMostColumns);
}

// A format with no quoting: every separator ends a cell.
class SplitRows final : public RowSource {
 public:
  SplitRows(RowSource& lines, std::string_view separator, std::string file)
      : lines_(lines), separator_(separator), file_(std::move(file)) {}

  bool next(RawRow& row) override {
    if (!lines_.next(row)) return false;
    if (row.was_cut) return true;
    const std::string line = without_pasted_returns(std::move(row.cells.front()));
    // Every row but the first would pass for further columns, which are ignored.
    if (line.find(separator_, line.find('\r', line.find(separator_))) != line.npos) {
      refuse(
          "{}, line {}: the rows seem to end in a bare CR; save the file with LF or CRLF line "
          "ends",
          file_, row.number);
    }
    row.cells = split_cells(is_rule(line) ? "" : line, separator_);
    check_columns(row, file_);
    if (separator_ == "\t") watch_for_quoting(row);
    return true;
  }

  bool ready() override { return lines_.ready(); }

  std::vector<std::string> warnings() const override {
    constexpr std::string_view kWayOut =
        "TSV has no quoting, so the quotes are read as text; if a program added them, use "
        "--table-format csv-tab";
    if (quoted_cells_ > 0 && bare_cells_ == 0) {
      return {fmt::format("{}: every cell is in quotes. {}", file_, kWayOut)};
    }
    if (has_plain_quote_) return {};
    // Excel quotes every cell that holds a comma.
    const int64_t line = quoted_line_ == 0 && !has_bare_comma_ ? quoted_comma_line_ : quoted_line_;
    if (line == 0) return {};
    return {
        fmt::format("{}, line {}: a cell seems to be quoted as in CSV. {}", file_, line, kWayOut)};
  }

 private:
  // `paste` leaves the CR of each file's CRLF before the separator.
  std::string without_pasted_returns(std::string line) const {
    if (line.find('\r') == line.npos) return line;
    std::string kept;
    for (std::string_view rest = line; !rest.empty(); rest.remove_prefix(1)) {
      if (rest[0] != '\r' || !rest.substr(1).starts_with(separator_)) kept += rest[0];
    }
    return kept;
  }

  // Markdown draws one under a table's header.
  bool is_rule(std::string_view line) const {
    return separator_ == "|" && line.find_first_not_of("|-: ") == line.npos &&
           line.find("---") != line.npos;
  }

  // Spreadsheets quote a cell that holds a quote, a tab or a line break, even in TSV.
  void watch_for_quoting(const RawRow& row) {
    const size_t width_above = std::exchange(last_width_, row.cells.size());
    for (const std::string& cell : row.cells) {
      const bool is_quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
      quoted_cells_ += is_quoted ? 1 : 0;
      if (cell.find(',') != cell.npos) {
        has_bare_comma_ = has_bare_comma_ || !is_quoted;
        if (quoted_comma_line_ == 0) quoted_comma_line_ = row.number;
      }
      // Programs that quote every text leave numbers bare.
      if (!is_quoted && cell.find_first_not_of("0123456789.-") != cell.npos) ++bare_cells_;
      // A spreadsheet leaves no such cell, unless it is the last line of a quoted one.
      const size_t quote = cell.find('"');
      if (quote > 0 && quote != cell.npos && !cell.ends_with('"')) has_plain_quote_ = true;
      if (quoted_line_ > 0 || !cell.starts_with('"')) continue;
      const auto quotes = std::ranges::count(cell, '"');
      const bool breaks_row = quotes % 2 == 1 && width_above > 1 && last_width_ != width_above;
      if (breaks_row || (is_quoted && quotes > 2 && is_one_csv_cell(cell)))
        quoted_line_ = row.number;
    }
  }

  static bool is_one_csv_cell(std::string_view text) {
    return CsvParser('\t', false).feed(text) == CsvParser::Outcome::row;
  }

  RowSource& lines_;
  std::string_view separator_;
  std::string file_;
  size_t quoted_cells_ = 0, bare_cells_ = 0;
  size_t last_width_ = 0;
  int64_t quoted_line_ = 0, quoted_comma_line_ = 0;
  bool has_plain_quote_ = false, has_bare_comma_ = false;
};

class CsvRows final : public RowSource {
 public:
  CsvRows(RowSource& lines, const Dialect& dialect, std::string file)
      : lines_(lines),
        parser_(dialect.separator.front(), dialect.padded),
        has_tabs_(dialect.separator == "\t"),
        separator_line_(dialect.separator_line),
        file_(std::move(file)) {}

  bool next(RawRow& row) override {
    while (!finished_ && take_line()) continue;
    if (!finished_) return false;
    row = *std::exchange(finished_, std::nullopt);
    return true;
  }

  // A row may span lines, so one line's arrival does not settle it.
  bool ready() override {
    while (!finished_) {
      if (!lines_.ready()) return false;
      if (!take_line()) break;
    }
    return true;
  }

 private:
  // False at the end of the input.
  bool take_line() {
    RawRow line;
    if (!lines_.next(line)) {
      if (open_since_ > 0) refuse_open_quote();
      return false;
    }
    if (line.number == separator_line_) return true;
    if (line.was_cut) {
      if (open_since_ > 0) refuse_open_quote();
      finished_ = std::move(line);
    } else {
      parse(line.cells.front(), line.number);
    }
    return true;
  }

  void parse(const std::string& line, int64_t number) {
    const CsvParser::Outcome outcome = parser_.feed(line);
    if (outcome == CsvParser::Outcome::bad_quote) {
      if (open_since_ > 0) refuse_open_quote();
      refuse("{}, line {}: a quote is out of place; {}", file_, number, how_to_quote());
    }
    if (open_since_ == 0) open_since_ = number;
    open_bytes_ += line.size() + 1;
    if (outcome == CsvParser::Outcome::row) {
      finished_ = RawRow{parser_.take_cells(), std::exchange(open_since_, 0)};
      open_bytes_ = 0;
      check_columns(*finished_, file_);
    } else if (open_bytes_ > LineReader::kMaxLineBytes) {
      refuse_open_quote();
    }
  }

  [[noreturn]] void refuse_open_quote() const {
    refuse("{}, line {}: a quote opens a cell and none closes it properly; {}", file_, open_since_,
           how_to_quote());
  }

  std::string_view how_to_quote() const {
    if (has_tabs_) return "if quotes are only text here, use --table-format tsv";
    return R"(in CSV, put the whole cell in quotes and double those inside it, as in "a ""b"" c")";
  }

  RowSource& lines_;
  CsvParser parser_;
  bool has_tabs_;
  int64_t separator_line_;
  std::string file_;
  std::optional<RawRow> finished_;
  int64_t open_since_ = 0;  // the first line of a row that has not ended
  size_t open_bytes_ = 0;
};

class WholeLines final : public RowSource {
 public:
  explicit WholeLines(RowSource& lines) : lines_(lines) {}

  bool next(RawRow& row) override { return lines_.next(row); }
  bool ready() override { return lines_.ready(); }

 private:
  RowSource& lines_;
};

}  // namespace

std::vector<std::string> split_cells(std::string_view line, std::string_view separator) {
  const bool has_bars = separator.starts_with('|');
  std::vector<std::string> cells;
  for (size_t start = 0, end = 0; end != line.npos; start = end + separator.size()) {
    end = line.find(separator, start);
    std::string_view cell = line.substr(start, end - start);
    if (has_bars && start > 0 && cell.starts_with(' ')) cell.remove_prefix(1);
    if (has_bars && end != line.npos && cell.ends_with(' ')) cell.remove_suffix(1);
    cells.emplace_back(cell);
  }
  return cells;
}

std::unique_ptr<RowSource> separated_rows(RowSource& lines, const Dialect& dialect,
                                          std::string file) {
  if (dialect.format == TableFormat::lines) return std::make_unique<WholeLines>(lines);
  if (dialect.format == TableFormat::csv) {
    return std::make_unique<CsvRows>(lines, dialect, std::move(file));
  }
  return std::make_unique<SplitRows>(lines, dialect.separator, std::move(file));
}

}  // namespace regard
