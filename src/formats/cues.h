#pragma once

#include <string_view>
#include <vector>

#include "formats/patchwork.h"

namespace regard {

struct Cue {
  double start = 0, end = 0;  // in seconds
  std::vector<std::string_view> lines;
};

// Of SRT or WebVTT. Refuses a damaged file.
std::vector<Cue> read_cues(Patchwork& file, DocumentFormat format);

}  // namespace regard
