#include "os/posix/containers.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>

namespace regard::os {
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

}  // namespace regard::os
