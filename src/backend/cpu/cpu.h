#pragma once

#include <string>
#include <vector>

#include "tensor/backend.h"

namespace regard {

// Of the operands of matrix products. Sums, weights and optimiser state are always fp32.
enum class Precision {
  automatic,  // bf16 where the processor has instructions for it
  fp32,
  bf16,
};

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
