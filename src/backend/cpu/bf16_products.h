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

// Products with bf16 operands and fp32 sums. Those with only a few outputs, such as local
// attention's position, are left to `fp32`.
std::unique_ptr<ProductKernels> make_bf16_products(const Team& team,
                                                   std::unique_ptr<ProductKernels> fp32,
                                                   Bf16Storage storage = Bf16Storage::native);

}  // namespace regard::cpu
