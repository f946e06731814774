#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/line_reader.h"
#include "tables/layout.h"
#include "tables/rows/rows.h"
#include "tables/table_tally.h"
#include "tables/text_pair.h"

namespace regard {

struct TableRow : TextPair {
  std::vector<std::string> cells;  // all of them, as the file has them
  std::string record;              // as in RawRow
  int64_t number = 0;              // as RawRow's
  std::string prefix;
};

// Streams a table in any format, and says of every row what it is.
class TableReader {
 public:
  TableReader(const std::string& path, TableOptions options, NeededSides sides, ReadMode reading);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  // False at the end of the input.
  bool next(TableRow& result);
  // Whether `next` would return without waiting.
  bool ready() { return !comments_.empty() || (rows_ ? rows_->ready() : lines_.ready()); }

  // Known from the first row that is not blank.
  const TableLayout& layout() const { return layout_; }
  bool had_byte_order_mark() const { return !file_.marked_encoding().empty(); }

  const std::string& name() const { return file_.name(); }
  // For messages: "line 3" or "unit 3", and "a.tsv, line 3" for the row last returned.
  std::string place(int64_t number) const;
  std::string where() const;
  // For the user, about the rows so far.
  std::string note() const;
  std::vector<std::string> warnings() const;
  // If no row was data: "a.csv is empty", or what it has instead.
  std::string why_empty() const;

 private:
  void open_rows();
  void settle_layout();
  RowKind classify(const RawRow& row);
  void check_width(const RawRow& row);
  std::string text_in(const RawRow& row, size_t column);
  void take_sides(const RawRow& row, TextPair& pair);

  TableOptions options_;
  NeededSides sides_;
  ReadMode reading_;

  LineReader file_;
  Lookahead lines_;
  std::optional<Lookahead> rows_;  // once the format is known
  bool began_ = false;
  FirstRows comments_;  // that have yet to be returned

  TableLayout layout_;
  std::vector<std::vector<std::string>> titles_;
  int64_t number_ = 0;  // of the row last returned
  TableTally tally_;
  size_t wide_rows_ = 0;  // that have more cells than the header
  int64_t first_wide_row_ = 0;
  int64_t other_header_ = 0;  // the first row that looks like one
};

}  // namespace regard
