#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/line_reader.h"
#include "regard/listener.h"
#include "tables/table_reader.h"

namespace regard {

struct SourceRow : TableRow {
  size_t bytes() const;
};

// Streams the text to translate: plain lines, or the rows of a table.
class SourceReader {
 public:
  SourceReader(const std::string& path, const TableOptions& options, bool is_table);

  std::optional<SourceRow> next();
  bool ready() { return table_ ? table_->ready() : lines_->ready(); }

  // Null for plain lines.
  const TableReader* table() const { return table_ ? &*table_ : nullptr; }
  const std::string& name() const { return table_ ? table_->name() : lines_->name(); }
  // For messages: "line 3".
  std::string place(int64_t number) const;

  // At the end: how a table was read, or that lines seemed to be one.
  void report(Listener& listener) const;

 private:
  std::optional<LineReader> lines_;
  std::optional<TableReader> table_;
  bool expects_tabs_;
  ptrdiff_t most_tabs_ = 0;      // in a line
  bool has_plain_line_ = false;  // one with no tab
};

}  // namespace regard
