#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/messages.h"

namespace regard {

struct PairTableOptions {
  std::string encoding = "utf-8";
  std::string source_language, target_language;
  bool has_tags = false;

  bool operator==(const PairTableOptions&) const = default;
};

// Visits each source, with any tags after a tab, and its target: for glossaries and memories. This
// is all that the engine uses of this layer. The decoder library has its own, which reads only TSV.
Messages read_pair_table(const std::string& path, const PairTableOptions& options,
                         const std::function<void(std::string_view, std::string_view)>& visit);

}  // namespace regard
