#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tables/layout.h"
#include "tables/rows/rows.h"

namespace regard {

// Without quoting. A space on either side of a bar belongs to it.
std::vector<std::string> split_cells(std::string_view line, std::string_view separator);

// The rows of TSV, CSV or "source ||| target". `file` is its name, for messages.
std::unique_ptr<RowSource> separated_rows(RowSource& lines, const Dialect& dialect,
                                          std::string file);

}  // namespace regard
