#include "base/platform.h"

#include <omp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace regard {
namespace {

namespace fs = std::filesystem;

// Nothing if the file is absent or says "no limit": "max" in version 2, -1 in version 1.
std::optional<int64_t> read_number(std::istream& file) {
  int64_t number = 0;
  if (file >> number && number > 0) return number;
  return std::nullopt;
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

void tighten_by_group(ContainerLimits& limits, const fs::path& group) {
  const auto tighten_cores = [&limits](std::istream& quota_file, std::istream& period_file) {
    const std::optional<int64_t> quota = read_number(quota_file);
    const std::optional<int64_t> period = read_number(period_file);
    if (quota && period) tighten(limits.cores, static_cast<double>(*quota) / *period);
  };
  std::ifstream both(group / "cpu.max");
  tighten_cores(both, both);
  std::ifstream quota(group / "cpu.cfs_quota_us");
  std::ifstream period(group / "cpu.cfs_period_us");
  tighten_cores(quota, period);

  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    std::ifstream file(group / name);
    if (const auto bytes = read_number(file)) tighten<size_t>(limits.memory_bytes, *bytes);
  }
}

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

int allowed_cores() {
  if (const int cores = cores_of_openmp_places()) return cores;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

ContainerLimits container_limits(const std::string& root) {
  ContainerLimits limits;
  // Each line is ID:CONTROLLERS:PATH. Version 2 names no controllers and has no folder for them.
  std::ifstream groups(fs::path(root) / "proc/self/cgroup");
  std::string id, controllers, path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    // A container may see its own group at the top, whatever the path says.
    fs::path group = fs::path(root) / "sys/fs/cgroup" / controllers;
    tighten_by_group(limits, group);
    for (const fs::path& step : fs::path(path).relative_path()) {
      tighten_by_group(limits, group /= step);
    }
  }
  return limits;
}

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
    if (word == "VmHWM:") return read_number(status).value_or(0) * 1024;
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

}  // namespace regard
