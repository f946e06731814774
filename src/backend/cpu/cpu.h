#pragma once

#include <string>
#include <vector>

#include "tensor/backend.h"

namespace regard {

struct CpuOptions {
  int threads = 1;
  Precision precision = Precision::automatic;
  std::string instruction_set;  // one of instruction_sets(); by default the first
};

// Those that this program has kernels for and this processor can run, best first.
std::vector<std::string> instruction_sets();

bool has_bf16_instructions();

Backend make_cpu_backend(const CpuOptions& options);

}  // namespace regard
