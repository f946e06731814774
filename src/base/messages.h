#pragma once

#include <span>
#include <string>
#include <vector>

#include "regard/listener.h"

namespace regard {

// Held back until a job is sure to start, so that a refusal is the only message.
struct Messages {
  void add(std::span<const std::string> more_notes, std::span<const std::string> more_warnings) {
    notes.insert(notes.end(), more_notes.begin(), more_notes.end());
    warnings.insert(warnings.end(), more_warnings.begin(), more_warnings.end());
  }

  void send_to(Listener& listener) const {
    for (const std::string& note : notes) listener.note(note);
    for (const std::string& warning : warnings) listener.warn(warning);
  }

  std::vector<std::string> notes, warnings;
};

}  // namespace regard
