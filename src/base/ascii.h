#pragma once

#include <string>
#include <string_view>

namespace regard {

// For names whose case does not matter, such as flags and file endings. They need not be UTF-8.
inline std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

}  // namespace regard
