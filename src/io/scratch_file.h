#pragma once

#include <cstddef>
#include <span>

#include "os/files.h"

namespace regard {

// Room among the system's temporary files. It has no name, so it goes when the process does.
class ScratchFile {
 public:
  ScratchFile();

  void append(std::span<const std::byte> bytes);
  void read(size_t offset, std::span<std::byte> bytes) const;

 private:
  os::File file_;
};

}  // namespace regard
