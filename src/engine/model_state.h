#pragma once

#include "engine/session.h"
#include "engine/term_files.h"
#include "regard/model.h"

namespace regard {

// What copies of a Model share.
struct __attribute__((visibility("hidden"))) Model::State {
  State(Session loaded, const Wording& chosen);

  Session session;
  Wording wording;
  ModelInfo info;
  mutable TermFiles term_files;
};

}  // namespace regard
