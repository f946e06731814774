#include "commands/common/symbol_warnings.h"

#include <fmt/format.h>

namespace regard {

void SymbolWarnings::check(const OovReport& line, const std::function<std::string()>& where) {
  if (!line.empty() && ++lines_ <= kMostNamedLines)
    listener_->warn(where() + ": " + line.warning());
}

void SymbolWarnings::finish() const {
  if (lines_ <= kMostNamedLines) return;
  listener_->warn(
      fmt::format("{} further lines have unseen symbols or no tags", lines_ - kMostNamedLines));
}

}  // namespace regard
