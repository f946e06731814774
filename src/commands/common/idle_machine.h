#pragma once

#include "engine/machine.h"

namespace regard {

// For a command that runs no network, so that a script can give every command the same flags.
struct IdleMachineSettings {
  MachineSettings unused;

  void declare(SettingList& list) {
    unused.declare(list, "Machine (accepted, but not needed here)");
  }
};

}  // namespace regard
