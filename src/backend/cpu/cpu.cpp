#include "backend/cpu/cpu.h"

#include "backend/cpu/targets.h"

#include <hwy/targets.h>

#include <mutex>

#include "backend/cpu/bf16_products.h"
#include "backend/cpu/kernels.h"
#include "base/fail.h"

namespace regard {
namespace {

// Highway's choice of target is global. It is narrowed only while a back end is being made, and
// the kernels made then keep their target for life.
std::mutex choosing_target;

struct ChosenTarget {
  explicit ChosenTarget(const std::string& wanted) {
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      name = hwy::TargetName(target);
      if (wanted.empty()) return;
      if (wanted == name) {
        hwy::DisableTargets(target - 1);  // better targets have lower bits
        narrowed = true;
        return;
      }
    }
    refuse("this processor cannot run the instruction set {}", wanted);
  }
  ~ChosenTarget() {
    if (narrowed) hwy::DisableTargets(0);
  }

  std::lock_guard<std::mutex> lock{choosing_target};
  std::string name;
  bool narrowed = false;
};

}  // namespace

std::vector<std::string> instruction_sets() {
  const std::lock_guard lock(choosing_target);
  std::vector<std::string> names;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

Backend make_cpu_backend(const CpuOptions& options) {
  const bool bf16 = options.precision == Precision::bf16 ||
                    (options.precision == Precision::automatic && has_bf16_instructions());
  const cpu::Team team(options.threads);
  const ChosenTarget target(options.instruction_set);
  auto products = cpu::make_products(team);
  if (bf16) products = cpu::make_bf16_products(team, std::move(products));
  return {.description = fmt::format("{}, {}, {} thread{}", target.name, bf16 ? "bf16" : "fp32",
                                     options.threads, options.threads == 1 ? "" : "s"),
          .real = DType::f32,
          .bf16 = bf16,
          .products = std::move(products),
          .rows = cpu::make_rows(team),
          .cells = cpu::make_cells(team),
          .attention = cpu::make_attention(team),
          .softmax = cpu::make_softmax(team),
          .copying = cpu::make_copying(team),
          .updates = cpu::make_updates(team)};
}

}  // namespace regard
