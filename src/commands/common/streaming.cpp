#include "commands/common/streaming.h"

#include <fmt/format.h>

#include <filesystem>

#include "os/files.h"

namespace regard {

// /dev/stdin may be a regular file, but on some systems a second reader would move the first.
bool can_be_read_twice(const std::string& path) {
  std::error_code ignored;
  return path != "-" && !os::is_device_name(path) &&
         std::filesystem::is_regular_file(path, ignored);
}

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
