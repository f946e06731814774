#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace regard::os {

// The tightest limits of this process's control groups, version 1 or 2, and of their ancestors.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<size_t> memory_bytes;
};

// Reads /proc and /sys under `root`.
ContainerLimits container_limits(const std::string& root = "/");

}  // namespace regard::os
