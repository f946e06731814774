#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tables/rows/rows.h"

// JSON Lines: an object a line, whose keys name the columns.
namespace regard {

// The keys of nested objects are joined by dots, and the items of a list by semicolons.
std::unique_ptr<RowSource> json_rows(Lookahead& lines, std::string file);

bool is_json_object(std::string_view line);

// One record, with its line feed.
std::string json_line(std::span<const std::string> keys, std::span<const std::string> cells);

}  // namespace regard
