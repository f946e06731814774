#pragma once

#include <memory>

#include "io/line_reader.h"
#include "tables/rows/rows.h"

namespace regard {

// A translation memory, with a row for each unit and a column for each language, its source
// language first. The file is read whole.
std::unique_ptr<RowSource> tmx_rows(LineReader& file, const TableOptions& options);

}  // namespace regard
