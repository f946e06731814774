#pragma once

#include <memory>
#include <string>

#include "io/line_reader.h"
#include "tables/rows/rows.h"

namespace regard {

// One sheet of an .xlsx or .ods file, which is read whole. `sheet` is a name, a number from 1, or
// empty for the first that is not hidden. Any other zip archive is refused as what it is.
std::unique_ptr<RowSource> sheet_rows(LineReader& file, const std::string& sheet);

}  // namespace regard
