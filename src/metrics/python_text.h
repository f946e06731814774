#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text as Python's str sees it. Published scores come from Python programs, so to equal them the
// metrics must agree with Python on what a character, a space and a small letter are.
namespace regard::python {

// The code points of UTF-8 text, with U+FFFD for each ill-formed sequence.
std::u32string decode(std::string_view text);

// str.lower(): Unicode's full mapping for no particular language, so "ΟΔΟΣ" ends in "ς".
std::string lower(std::string_view text);

// str.isspace(): Unicode's White_Space, and also the separators U+001C to U+001F.
bool is_space(char32_t c);

std::u32string_view rstrip(std::u32string_view text);
std::u32string_view strip(std::u32string_view text);
std::vector<std::u32string_view> split(std::u32string_view text);

}  // namespace regard::python
