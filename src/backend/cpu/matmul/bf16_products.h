#pragma once

#include <memory>

#include "backend/cpu/team.h"
#include "tensor/kernels/products.h"

namespace regard::cpu {

// Products with fewer outputs, such as local attention's position, are never rounded.
constexpr int kFewestRoundedOutputs = 8;

// Products with bf16 operands and fp32 sums, for a processor with AVX-512 BF16.
std::unique_ptr<MatmulKernels> make_bf16_products(const Team& team,
                                                  std::unique_ptr<MatmulKernels> fp32);

}  // namespace regard::cpu
