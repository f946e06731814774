#pragma once

#include <string>
#include <vector>

#include "tensor/backend.h"
#include "tensor/kernels/convolutions.h"

namespace regard {

struct CpuOptions {
  int threads = 1;
  Precision precision = Precision::automatic;
  std::string instruction_set;  // one of instruction_sets(); by default the first
};

// The instruction sets that this program has kernels for and this processor can run, best first.
std::vector<std::string> instruction_sets();

bool has_bf16_instructions();

Backend make_cpu_backend(const CpuOptions& options);

// Feature maps and weights are rounded to bf16 if that is asked for.
std::unique_ptr<ImageNetwork> make_cpu_image_network(std::span<const ImageStep> steps, int side,
                                                     bool bf16);

}  // namespace regard
