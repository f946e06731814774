#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tables/rows/rows.h"
#include "tables/table_options.h"

namespace regard {

// Which of the first rows names the columns, if any does. Those above it are its title. Refuses
// where either answer might lose pairs.
std::optional<size_t> find_header(const FirstRows& rows, const TableOptions& options,
                                  const std::string& file);

// In a table with no header: the first row after its title, if a blank row sets one off from rows
// that are all wider.
std::optional<size_t> find_end_of_title(const FirstRows& rows);

// Whether a row that was taken for data holds a word that headers use.
bool might_be_header(const RawRow& row);

}  // namespace regard
