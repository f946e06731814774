// Stands in for onednn/, in the decoder library and in a build without oneDNN. Processors with AMX
// can also run our own bf16 matmul.

#include "backend/cpu/cpu.h"
#include "backend/cpu/matmul/low_precision.h"
#include "base/fail.h"

namespace regard {

bool has_bf16_instructions() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

bool cpu::has_amx() { return false; }

std::unique_ptr<MatmulKernels> cpu::make_onednn_products(const Team& /*team*/,
                                                         std::unique_ptr<MatmulKernels> /*fp32*/,
                                                         Bf16Storage /*storage*/) {
  refuse("this processor has no bf16 instructions; use --precision fp32");
}

std::unique_ptr<ImageNetwork> make_cpu_image_network(std::span<const ImageStep> /*steps*/,
                                                     int /*side*/, bool /*bf16*/) {
  refuse("encoding pictures needs oneDNN, which this build lacks; use --image-features");
}

}  // namespace regard
