#pragma once

#include <string>

#include "regard/options.h"

namespace regard {

// Settings from a TOML file. Keys are flag names, with dashes or underscores, and tables such as
// [model] are only headings. An array is one use of a flag; an array of arrays is several.
Options read_config(const std::string& path);

// `flags` laid over the file that their "config" names, if they name one, without "config" itself.
Options with_config(const Options& flags);

// The file that --config names, or "".
std::string config_path(const Options& flags);

// Text that read_config() reads back. TOML is UTF-8, so other bytes in a value do not survive.
std::string to_toml(const Options& options);

}  // namespace regard
