#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Pieces of messages.
namespace regard {

// "1 row", "2 rows".
std::string counted(size_t count, std::string_view noun);

// The start of a user's text, as valid UTF-8 with no terminal control characters.
std::string shortened(std::string_view text, size_t most_bytes = 60);
// A shorter excerpt, in quotes.
std::string excerpt(std::string_view text);
// The first few items of a list, separated by commas.
std::string excerpts(std::span<const std::string> texts);

}  // namespace regard
