#include "os/machine.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "os/posix/containers.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

namespace regard::os {
namespace {

#ifdef _OPENMP
// With OMP_PROC_BIND or OMP_PLACES, OpenMP pins this thread to one place as the program starts, and
// will spread its workers over the others. Without them this gives 0.
int cores_of_openmp_places() {
  constexpr int kAllOnTheFirstPlace = 2;  // omp_proc_bind_primary, which older headers lack
  const int binding = omp_get_proc_bind();
  if (binding == omp_proc_bind_false) return 0;
  const int places = std::min(omp_get_num_places(), binding == kAllOnTheFirstPlace ? 1 : INT_MAX);
  std::set<int> cores;
  for (int place = 0; place < places; ++place) {
    std::vector<int> own(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, own.data());
    cores.insert(own.begin(), own.end());
  }
  return static_cast<int>(cores.size());
}
#endif

int allowed_cores() {
#ifdef _OPENMP
  if (const int cores = cores_of_openmp_places()) return cores;
#endif
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

int usable_threads() {
  // Rounded down: threads that meet at barriers all stall when the quota throttles one of them.
  const double cores = allowed_cores();
  return std::max(1, static_cast<int>(std::min(cores, container_limits().cores.value_or(cores))));
}

size_t usable_memory_bytes() {
  const size_t physical = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(physical, container_limits().memory_bytes.value_or(physical));
}

size_t peak_memory_bytes() {
#ifdef __linux__
  // Linux's getrusage would count the peak of the program that started this one.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (size_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
#endif
#ifdef __APPLE__
  constexpr size_t kUnit = 1;
#else
  constexpr size_t kUnit = 1024;
#endif
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * kUnit;
}

#ifdef __EMSCRIPTEN__
// Its mmap is the heap too, but writes zeros over all of it.
void* allocate_pages(size_t bytes) { return std::aligned_alloc(4096, bytes); }

void free_pages(void* memory, size_t /*bytes*/) { std::free(memory); }
#else
void* allocate_pages(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED ? memory : nullptr;
}

void free_pages(void* memory, size_t bytes) { munmap(memory, bytes); }
#endif

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, memory, bytes)) madvise(memory, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace regard::os
