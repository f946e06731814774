#pragma once

#include <string>

#include "regard/regard.h"

namespace regard::cli {

// Both are wrapped to `width` columns.
std::string program_help(int width);
// With the flags that most people need, or with `all`.
std::string command_help(const Command& command, bool all, int width);

}  // namespace regard::cli
