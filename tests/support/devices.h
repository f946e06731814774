#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "emulator/emulated_gpu.h"
#include "regard/error.h"

namespace regard::testing {

#ifdef REGARD_HAS_ONEDNN
constexpr bool kHasOneDnn = true;
#else
constexpr bool kHasOneDnn = false;
#endif

inline std::vector<std::string> gpus() { return {"emulated", "cuda"}; }
inline std::vector<std::string> devices() { return {"cpu", "emulated", "cuda"}; }

// Any other refusal, such as that of a stale module or a GPU without code, must fail a test.
inline bool tells_of_missing_hardware(std::string_view refusal) {
  return std::ranges::any_of(
      std::array{"needs CUDA's libraries", "finds no NVIDIA driver", "finds no GPU", "has no bf16",
                 "for Windows has no"},
      [&](const char* cause) { return refusal.find(cause) != refusal.npos; });
}

struct DeviceName {
  std::string operator()(const auto& info) const { return info.param; }
};

// Its parameter is one of devices(), or one of the processor's instruction sets. The tests of a GPU
// that is not there are skipped.
class OnDevice : public ::testing::TestWithParam<std::string> {
 protected:
  static bool on_gpu() { return GetParam() == "emulated" || GetParam() == "cuda"; }

  static Backend tuned(int threads = 1, Precision precision = Precision::fp32) {
    if (GetParam() == "emulated") return make_cuda_backend(precision, make_emulated_gpu());
    if (GetParam() == "cuda") return make_cuda_backend(precision);
    return make_cpu_backend({threads, precision, GetParam() == "cpu" ? "" : GetParam()});
  }

  void SetUp() override { skip_without(Precision::fp32); }

  static void skip_without(Precision precision) {
    if (GetParam() != "cuda") return;
    try {
      tuned(1, precision);
    } catch (const InputError& missing) {
      if (!tells_of_missing_hardware(missing.what())) throw;
      GTEST_SKIP() << missing.what();
    }
  }
};

}  // namespace regard::testing
