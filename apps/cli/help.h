#pragma once

#include <string>

#include "regard/regard.h"

namespace regard::cli {

// Both are wrapped to `width` columns.
std::string program_help(int width);
std::string command_help(const Command& command, int width);

}  // namespace regard::cli
