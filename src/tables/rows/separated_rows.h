#pragma once

#include <memory>
#include <string>

#include "tables/rows/rows.h"
#include "tables/sniff/dialect.h"

namespace regard {

// The rows of TSV, CSV or "source ||| target". `file` is its name, for messages.
std::unique_ptr<RowSource> separated_rows(RowSource& lines, const Dialect& dialect,
                                          std::string file);

}  // namespace regard
