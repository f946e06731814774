#pragma once

#include <string>
#include <vector>

#include "tensor/backend.h"
#include "tensor/kernels/convolutions.h"

namespace regard {

struct CpuOptions {
  int threads = 1;
  Precision precision = Precision::automatic;
  // One of instruction_sets(). By default it is REGARD_INSTRUCTION_SET, or else the first.
  std::string instruction_set;
};

// The instruction sets that this program has kernels for and this processor can run, best first.
std::vector<std::string> instruction_sets();

bool has_bf16_instructions();

Backend make_cpu_backend(const CpuOptions& options);

// Feature maps and weights are rounded to bf16 if that is asked for.
std::unique_ptr<ImageNetwork> make_cpu_image_network(std::span<const ImageStep> steps, int side,
                                                     bool bf16);

}  // namespace regard
