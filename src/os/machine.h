#pragma once

#include <cstddef>

// Cores and memory.
namespace regard::os {

// The cores that this process may keep busy, given its affinity and its container's quota.
int usable_threads();

// Physical memory, or the container's limit if that is lower.
size_t usable_memory_bytes();

// This process's peak resident memory.
size_t peak_memory_bytes();

// Memory that bypasses the heap, so the system has it back once it is freed. Null if there is none.
void* allocate_pages(size_t bytes);
void free_pages(void* memory, size_t bytes);

// A hint, best given before the memory is first touched. Any address and size will do.
void prefer_huge_pages(void* memory, size_t bytes);

// Returns the heap's free pages to the system, where the allocator does not do so itself.
void release_free_memory();

}  // namespace regard::os
