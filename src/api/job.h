#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/settings.h"
#include "engine/machine.h"
#include "regard/listener.h"
#include "tables/table_options.h"

// What the commands have in common.
namespace regard {

struct ModelData;

// Refuses a model without attention.
ModelData load_attending_model(const std::string& path, Backend& backend);

void report_profile(const Backend& backend, Listener& listener);

// For a command that runs no network, so that a script can give every command the same flags.
struct IdleMachineSettings {
  MachineSettings unused;

  void declare(SettingList& list) {
    unused.declare(list, "Machine (accepted, but not needed here)");
  }
};

// How to read pairs or tables, and --config, which with_config() has dealt with by the time
// settings are read.
struct TableSettings {
  TableOptions table;
  std::string config;

  void declare(SettingList& list);
  // For every command but `train`, where these flags belong to the model.
  void declare_languages(SettingList& list);
  // Takes what the flags left open from a model.
  TableOptions for_model(const ModelData& model) const;
};

// Tells the user how files were read.
void report_reading(std::span<const std::string> notes, std::span<const std::string> warnings,
                    Listener& listener);
// The same for a reader of pairs or of a table, at its end.
template <class Reader>
void report_reading(const Reader& reader, Listener& listener) {
  report_reading(std::array{reader.note()}, reader.warnings(), listener);
}

// Refuses a call without a flag that it needs. `usage` is the flag with its placeholder.
void require(bool given, std::string_view what, std::string_view usage);

}  // namespace regard
