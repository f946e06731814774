#pragma once

#include <string>

#include "settings/setting_list.h"

namespace regard {

// Settings from a TOML file. Keys are flag names, with dashes or underscores, and tables such as
// [model] are only headings. An array is one use of a flag; an array of arrays is several.
Options read_config(const std::string& path);

// Gives them to `settings`. A refusal names the line.
void apply_config(const std::string& path, SettingList& settings);

// A command's flags, over the file that --config names if the command takes one, over the defaults.
template <class Settings>
Layered<Settings> parse_settings(const Options& flags) {
  Layered<Settings> settings;
  settings.apply(flags, Origin::flag);
  const std::string path = flags.value("config");
  if (!path.empty()) apply_config(path, settings);
  return settings;
}

// Text that read_config() reads back. TOML is UTF-8, so other bytes in a value do not survive.
std::string to_toml(const Options& options);

}  // namespace regard
