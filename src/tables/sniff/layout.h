#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tables/rows/rows.h"
#include "tables/sniff/dialect.h"
#include "tables/table_options.h"

namespace regard {

// Where things are in one table. Columns count from 0.
struct TableLayout {
  Dialect dialect;
  std::vector<std::string> names;  // the header's cells or the keys, if there are any
  int64_t header_line = 0;         // 0 if no row is a header
  int64_t first_line = 0;          // what comes before it is a title
  size_t width = 0;

  size_t source = 0;
  std::optional<size_t> target, features;
};

// `keys` are the columns' names in a format that has its own. Refuses flags that fit no column.
TableLayout find_layout(const Dialect& dialect, const FirstRows& rows,
                        std::vector<std::string> keys, const TableOptions& options,
                        NeededSides sides, const std::string& file);

}  // namespace regard
