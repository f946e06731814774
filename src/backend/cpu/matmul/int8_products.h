#pragma once

#include <memory>

#include "backend/cpu/matmul/int8_kernels.h"
#include "tensor/kernels/products.h"

namespace regard::cpu {

// Extends floating-point matmul kernels to int8 weights.
std::unique_ptr<MatmulKernels> with_int8(const Team& team, const Int8Kernel& kernel,
                                         std::unique_ptr<MatmulKernels> real);

}  // namespace regard::cpu
