#include "engine/machine.h"

#include <algorithm>

#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "base/fail.h"
#include "os/machine.h"

namespace regard {

void MachineSettings::declare(SettingList& list, std::string_view group) {
  list.group(group);
  list.add("threads", threads, {1, 1024},
           "By default, and at most, the cores that this process may use");
  list.add("precision", precision, {"auto", "fp32", "bf16"},
           "Of matrix products; auto is bf16 or int16 where those are faster");
  list.add("device", device, {"cpu", "cuda"}, "Where to compute");
  list.add("profile", profile, "At the end, print the time that each operation took");
}

// Threads beyond the cores would only wait for each other, and their number changes no result.
int MachineSettings::thread_count() const {
  return threads > 0 ? std::min(threads, os::usable_threads()) : os::usable_threads();
}

Backend MachineSettings::make_backend() const {
  if (device == DeviceKind::cuda) {
    if (profile)
      refuse("--profile cannot time a GPU, whose kernels overlap; use NVIDIA's Nsight Systems");
    return make_cuda_backend(precision);
  }
  Backend backend = make_cpu_backend({thread_count(), precision});
  if (profile) backend.profile = std::make_shared<Profile>();
  return backend;
}

MachineSettings MachineSettings::on_the_processor() const {
  return device == DeviceKind::cpu ? *this
                                   : MachineSettings{.threads = threads, .profile = profile};
}

void report_profile(const Backend& backend, Listener& listener) {
  if (!backend.profile) return;
  for (const std::string& line : backend.profile->describe()) listener.note(line);
}

}  // namespace regard
