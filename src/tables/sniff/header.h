#pragma once

#include <string>

#include "tables/layout.h"
#include "tables/rows/rows.h"

namespace regard {

// Sets the layout's names and the lines of its header and title. Refuses where either answer might
// lose pairs.
void find_header(TableLayout& layout, const FirstRows& rows, const TableOptions& options,
                 const std::string& file);

}  // namespace regard
