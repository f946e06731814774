#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Pieces of messages about tables.
namespace regard {

// "1 row", "2 rows".
std::string counted(size_t count, std::string_view noun);

// A user's text in quotes, shortened, and with nothing in it that a terminal would obey.
std::string excerpt(std::string_view text);
// The first of many, with commas between.
std::string excerpts(std::span<const std::string> texts);

}  // namespace regard
