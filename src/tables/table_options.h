#pragma once

#include <string>

#include "base/line_reader.h"

namespace regard {

// How to find pairs in a user's files.
struct TableOptions {
  ReadOptions text;
  std::string source_language, target_language;
};

}  // namespace regard
