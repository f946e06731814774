#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tables/rows/rows.h"
#include "tables/table_options.h"

// Which format a file is in.
namespace regard {

struct Dialect {
  TableFormat format = TableFormat::tsv;  // tsv, csv, jsonl, pipes, tmx or lines

  // For CSV.
  char separator = ',';
  bool padded = false;         // a space follows every separator
  int64_t separator_line = 0;  // the number of Excel's "sep=;" line, if there is one

  // Whether every value comes with its column's name, so that no row is a header.
  bool is_keyed() const { return format == TableFormat::jsonl || format == TableFormat::tmx; }
  // For messages: "CSV with semicolons", and "semicolon".
  std::string name() const;
  std::string separator_name() const;
};

bool has_table_extension(std::string_view path);

// TMX is told by its bytes, since XML declares its own encoding and need not have lines.
bool is_tmx(std::string_view path, std::string_view first_bytes, TableFormat stated);

// Judges any other format from the first `lines`. Refuses a file that fits none, or two.
Dialect find_dialect(const std::string& path, const FirstRows& lines, const TableOptions& options,
                     NeededSides sides);

}  // namespace regard
