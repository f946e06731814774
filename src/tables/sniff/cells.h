#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tables/rows/rows.h"

// What a column's cells say about it.
namespace regard {

// Those that are not blank, from the row with this number on. Copies of `header` are left out.
std::vector<std::string_view> cells_in(const FirstRows& rows, size_t column, int64_t first_line,
                                       std::span<const std::string> header);

// `codes` are numbers, dates and identifiers.
enum class Content { text, one_value, codes, empty };
Content content_of(std::span<const std::string_view> cells);

// Whether this row is made of labels, one of which is plainly unlike everything beneath it: a word
// above codes or spaced symbols, another script, or small letters above capitals.
bool is_shaped_like_header(const FirstRows& rows, size_t row);

}  // namespace regard
