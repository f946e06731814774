#pragma once

#include <string_view>

#include "regard/listener.h"
#include "settings/setting_list.h"
#include "tensor/backend.h"

namespace regard {

enum class DeviceKind { cpu, cuda };

struct MachineSettings {
  int threads = 0;
  Precision precision = Precision::automatic;
  DeviceKind device = DeviceKind::cpu;
  bool profile = false;

  void declare(SettingList& list, std::string_view group = "Machine");
  // For a command that runs no network, so that a script can give every command the same flags.
  void declare_unused(SettingList& list) {
    declare(list, "Machine (accepted, but not needed here)");
  }
  int thread_count() const;
  Backend make_backend() const;
  // For what never runs on a GPU.
  MachineSettings on_the_processor() const;
};

// What --profile has found, if it was given.
void report_profile(const Backend& backend, Listener& listener);

}  // namespace regard
