#pragma once

#include <memory>

#include "backend/cpu/team.h"
#include "tensor/kernels/products.h"

namespace regard::cpu {

// Matmuls with fewer outputs, such as local-p's position, stay in fp32.
constexpr int kFewestRoundedOutputs = 8;

// Matmuls with bf16 operands and fp32 accumulation, for a processor with AVX-512 BF16.
std::unique_ptr<MatmulKernels> make_bf16_products(const Team& team,
                                                  std::unique_ptr<MatmulKernels> fp32);

}  // namespace regard::cpu
