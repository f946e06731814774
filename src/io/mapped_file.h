#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace regard {

struct MappedFile {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

// Refuses what is missing, unreadable, or not a regular file.
MappedFile map_file(const std::string& path);

}  // namespace regard
