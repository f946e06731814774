#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "data/text_corpus.h"
#include "engine/machine.h"
#include "regard/listener.h"
#include "settings/setting_list.h"
#include "tables/table_settings.h"

// What the commands have in common.
namespace regard {

struct ModelFile;

// Refuses a model without attention.
ModelFile load_attending_model(const std::string& path, Backend& backend);

void report_profile(const Backend& backend, Listener& listener);

// For a command that runs no network, so that a script can give every command the same flags.
struct IdleMachineSettings {
  MachineSettings unused;

  void declare(SettingList& list) {
    unused.declare(list, "Machine (accepted, but not needed here)");
  }
};

// Tells the user how files were read.
void report_reading(std::span<const std::string> notes, std::span<const std::string> warnings,
                    Listener& listener);
// The same for a reader of pairs or of a table, at its end.
template <class Reader>
void report_reading(const Reader& reader, Listener& listener) {
  report_reading(std::array{reader.note()}, reader.warnings(), listener);
}

}  // namespace regard
