#pragma once

#include "engine/session.h"
#include "regard/model.h"

namespace regard {

// What copies of a Model share.
struct __attribute__((visibility("hidden"))) Model::State {
  State(Session loaded, const Wording& chosen);

  Session session;
  Wording wording;
  ModelInfo info;
};

}  // namespace regard
