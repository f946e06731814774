#include "os/machine.h"

#include "os/windows/api.h"

#include <psapi.h>

#include <algorithm>
#include <bit>

namespace regard::os {

int usable_threads() {
  DWORD_PTR allowed = 0, all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return std::max(1, std::popcount(allowed));
}

size_t usable_memory_bytes() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

size_t peak_memory_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

void* allocate_pages(size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void free_pages(void* memory, size_t /*bytes*/) { VirtualFree(memory, 0, MEM_RELEASE); }

// Large pages need a privilege that users do not have.
void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {}

void release_free_memory() {}

}  // namespace regard::os
