#include "backend/cpu/cpu.h"

#include "backend/cpu/targets.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "backend/cpu/groups/row_groups.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/matmul/low_precision.h"
#include "base/ascii.h"
#include "base/fail.h"

namespace regard {
namespace {

// Best first. On Arm without AES, as in a Raspberry Pi 4, Highway 1.0.3 reports no supported
// target, and runs the compiler's baseline target.
std::vector<int64_t> runnable_targets() {
  std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  if (targets.empty()) targets.push_back(HWY_STATIC_TARGET);
  return targets;
}

// Highway's choice of target is global. It is narrowed only while a back end is being made, and
// the kernels made then keep their target for life.
std::mutex choosing_target;

struct ChosenTarget {
  explicit ChosenTarget(const std::string& wanted) {
    for (const int64_t target : runnable_targets()) {
      name = hwy::TargetName(target);
      if (wanted.empty()) return;
      if (wanted == name) {
        hwy::DisableTargets(target - 1);  // better targets have lower bits
        narrowed = true;
        return;
      }
      is_best = false;
    }
    refuse("this processor cannot run the instruction set {}", wanted);
  }
  ~ChosenTarget() {
    if (narrowed) hwy::DisableTargets(0);
  }

  std::lock_guard<std::mutex> lock{choosing_target};
  std::string name;
  bool narrowed = false, is_best = true;
};

class TeamWorkers final : public Workers {
 public:
  TeamWorkers(const cpu::Team& team, CpuOptions options) : team_(team), alone_(std::move(options)) {
    alone_.threads = 1;
  }

  int size() const override { return team_.size(); }
  Backend make_backend() const override { return make_cpu_backend(alone_); }
  void run(int count, const std::function<void(int, int)>& job) const override {
    team_.run_jobs(count, job);
  }

 private:
  cpu::Team team_;
  CpuOptions alone_;
};

bool needs_onednn(bool bf16) {
#if defined(__x86_64__)
  if (has_bf16_instructions() && !cpu::has_amx()) return false;
#endif
  return bf16;
}

std::unique_ptr<MatmulKernels> make_real_products(const cpu::Team& team, bool bf16,
                                                  [[maybe_unused]] bool int16,
                                                  [[maybe_unused]] std::string_view kernel) {
  auto fp32 = cpu::make_products(team);
  if (needs_onednn(bf16)) return cpu::make_onednn_products(team, std::move(fp32));
#if defined(__x86_64__)
  if (bf16) return cpu::make_bf16_products(team, std::move(fp32));
  if (int16) return cpu::make_int16_products(team, kernel, std::move(fp32));
#endif
  return fp32;
}

// The one that a processor with nothing better than the target would have.
cpu::Int8Kernel int8_kernel_for(const ChosenTarget& target) {
  const std::vector<cpu::Int8Kernel> kernels = cpu::int8_kernels();
  if (target.is_best) return kernels.front();
  const auto found = std::ranges::find(kernels, ascii_lower(target.name), &cpu::Int8Kernel::name);
  return found != kernels.end() ? *found : kernels.back();
}

Backend make_kernels(const cpu::Team& team, const CpuOptions& options) {
  const char* everywhere = std::getenv("REGARD_INSTRUCTION_SET");
  const ChosenTarget target(options.instruction_set.empty() && everywhere != nullptr
                                ? everywhere
                                : options.instruction_set);
  const bool bf16 =
      options.precision == Precision::bf16 ||
      (options.precision == Precision::automatic && target.is_best && has_bf16_instructions());
  const cpu::Int8Kernel int8 = int8_kernel_for(target);
  const bool int16 = !bf16 && options.precision == Precision::automatic &&
                     (target.name == "AVX2" || int8.name == "avx512_vnni");
  const char* precision = bf16 ? "bf16" : int16 ? "int16" : "fp32";
  return {.description = fmt::format("{}, {}, {} thread{}", target.name, precision, team.size(),
                                     team.size() == 1 ? "" : "s"),
          .real = DType::f32,
          .bf16 = bf16,
          .int16 = int16,
          .products = cpu::with_int8(team, int8, make_real_products(team, bf16, int16, int8.name)),
          .rows = cpu::make_rows(team),
          .cells = cpu::make_cells(team),
          .attention = cpu::make_attention(team),
          .heads = cpu::make_heads(team),
          .softmax = cpu::make_softmax(team),
          .copying = cpu::make_copying(team),
          .updates = cpu::make_updates(team)};
}

}  // namespace

std::vector<std::string> instruction_sets() {
  const std::lock_guard lock(choosing_target);
  std::vector<std::string> names;
  for (const int64_t target : runnable_targets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

Backend make_cpu_backend(const CpuOptions& options) {
  const cpu::Team team(options.threads);
  Backend backend = make_kernels(team, options);
  if (team.size() == 1) return backend;
  backend.workers = std::make_unique<TeamWorkers>(team, options);
  if (needs_onednn(backend.bf16)) return backend;
  backend.groups = cpu::make_row_groups(
      team, [options](const cpu::Team& one) { return make_kernels(one, options); });
  return backend;
}

}  // namespace regard
