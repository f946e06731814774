#pragma once

#include <cstddef>
#include <optional>
#include <string>

// What differs between operating systems. Calls that only Linux has appear nowhere else.

namespace regard {

// The cores that this process may keep busy, given its affinity and its container's quota.
int usable_threads();

// Physical memory, or the container's limit if that is lower.
size_t usable_memory_bytes();

// This process's peak resident memory.
size_t peak_memory_bytes();

// A hint, best given before the memory is first touched. Any address and size will do.
void prefer_huge_pages(void* memory, size_t bytes);

// Returns the heap's free pages to the system, where the allocator does not do so itself.
void release_free_memory();

// The tightest limits of this process's control groups, version 1 or 2, and of their ancestors.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<size_t> memory_bytes;
};

// Reads /proc and /sys under `root`.
ContainerLimits container_limits(const std::string& root = "/");

}  // namespace regard
