#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tables/layout.h"
#include "tables/rows/rows.h"

// All that Regard guesses about a table. Nothing else in this folder is for other code.
namespace regard {

// XML is told by its bytes, since it declares its own encoding and need not have lines.
bool is_xml(std::string_view path, std::string_view first_bytes, TableFormat stated);

// Judges a text format from its first `lines`. Refuses a file that fits none, or two.
Dialect find_dialect(const std::string& path, const FirstRows& lines, const TableOptions& options,
                     NeededSides sides, bool is_utf16 = false);

// Whether lines that are meant as one side of some pairs are plainly a table instead.
bool looks_like_table(const std::string& path, const FirstRows& lines);

// As "English, French" does, and "English, Englisch" does not.
bool holds_column_names(std::vector<std::string> cells);

// `keys` are the columns' names in a format that has its own. Refuses flags that fit no column.
TableLayout find_layout(const Dialect& dialect, const FirstRows& rows,
                        std::vector<std::string> keys, const TableOptions& options,
                        NeededSides sides, const std::string& file);

}  // namespace regard
