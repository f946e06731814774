#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/patchwork.h"

namespace regard {

// The turns of one sentence or more, which are translated together.
struct TurnGroup {
  std::vector<std::string_view> parts;
  std::vector<int> lengths;
  std::vector<size_t> lines;  // 0 for one or two, as the length calls for
  int passage = -1;
  DocumentFormat format = DocumentFormat::srt;
  std::string_view line_end;

  // That turn's share of the translation.
  std::string write(const Patchwork::Writer& out, size_t turn) const;
};

}  // namespace regard
