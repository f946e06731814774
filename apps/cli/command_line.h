#pragma once

#include <span>
#include <string>

#include "regard/regard.h"

namespace regard::cli {

// The flags that were given, and no defaults. Lists gather; of any other flag, the last use wins.
// Values are left for the command to check.
Options parse_flags(const Command& command, std::span<const std::string> arguments);

}  // namespace regard::cli
