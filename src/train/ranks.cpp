#include "train/ranks.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "base/fail.h"
#include "base/text_parts.h"

namespace regard {
namespace {

int launched_processes() {
  const char* count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr && std::getenv("PMIX_RANK") != nullptr) count = std::getenv("SLURM_NTASKS");
  return count != nullptr ? as_count(count) : 1;
}

}  // namespace

double Ranks::broadcast(double value) const {
  std::array values{leads() ? value : 0};
  sum(values);
  return values[0];
}

bool Ranks::agree_on(uint64_t value) const {
  const auto exact = static_cast<double>(value >> 11);
  std::array dissent{broadcast(exact) == exact ? 0.0 : 1.0};
  sum(dissent);
  return dissent[0] == 0;
}

void Ranks::share_gradients(Tensor gradients, bool as_bf16) const {
  if (size() == 1) return;
  if (gradients.device == nullptr)
    return sum_gradients({gradients.row(0), gradients.size()}, as_bf16);
  std::vector<float> values = download<float>(gradients);
  sum_gradients(values, as_bf16);
  upload<float>(gradients, values);
}

const Ranks& ranks_of_this_job() {
  static const Ranks kAlone;
  if (launched_processes() <= 1) return kAlone;
  // Open MPI's own plug-ins look for its symbols.
  void* module = dlopen(Ranks::kModuleName, RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "regard_join_ranks") : nullptr;
  if (entry == nullptr) {
    refuse(
        "training on several ranks needs Open MPI and {} ({}); with the .deb install regard-mpi, "
        "and otherwise install Open MPI's development package and build again",
        Ranks::kModuleName, dlerror());
  }
  return *reinterpret_cast<decltype(&regard_join_ranks)>(entry)();
}

}  // namespace regard
