#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regard {

// A JPEG, PNG or WebP file.
struct Picture {
  std::string name;                       // its path, unless it has `bytes`
  std::optional<std::string_view> bytes;  // the file's content
};

}  // namespace regard
