#pragma once

#include <memory>

#include "backend/cpu/team.h"
#include "tensor/kernels/products.h"

namespace regard::cpu {

// How operands that have been rounded to bf16 reach oneDNN.
enum class Bf16Storage {
  native,
  widened,  // as fp32: the same values by the same route, for testing it on any processor
};

bool has_amx();

// oneDNN's matmuls with bf16 operands and fp32 accumulation. They are used with AMX, where ours
// would be slower, and where ours cannot run.
std::unique_ptr<MatmulKernels> make_onednn_products(const Team& team,
                                                    std::unique_ptr<MatmulKernels> fp32,
                                                    Bf16Storage storage = Bf16Storage::native);

}  // namespace regard::cpu
