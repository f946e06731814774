#include "commands/common/streaming.h"

#include <fmt/format.h>

namespace regard {

void LineWarnings::add(const Warning& warning, const std::string& where) {
  constexpr Wording kWording{[](std::string_view name) { return fmt::format("--{}", name); },
                             "put them after a tab, or name their column with --features-column"};
  if (warning.is_out_of_vocabulary() && ++out_of_vocabulary_ > kMostNamedLines) return;
  listener_->warn(where + ": " + warning.text(kWording));
}

void LineWarnings::finish() const {
  if (out_of_vocabulary_ <= kMostNamedLines) return;
  listener_->warn(fmt::format("{} further lines have unseen symbols or no tags",
                              out_of_vocabulary_ - kMostNamedLines));
}

}  // namespace regard
