#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "backend/cpu/matmul/word_panels.h"
#include "backend/cpu/team.h"
#include "tensor/kernels/products.h"

namespace regard::cpu {

// The inner loop of the int8 matmul, for one instruction set. All give identical results.
struct Int8Kernel {
  std::string_view name;
  int panel_width = 0;
  Word flip = 0;  // the bits to flip in a word of weights: VNNI wants them unsigned
  void (*multiply)(const PanelProduct&) = nullptr;
  // If it takes the left side in 16 bits: makes each of a row's words two, in place. Returns the
  // sum of the bytes whose weights are flipped.
  int32_t (*widen)(Word* row, int depth) = nullptr;

  // Any faster loop for narrow weights, which takes the left side with 128 added.
  struct {
    // Writes a row of offsets for each block. Returns whether the panel is narrow.
    bool (*find_offsets)(Word* offsets, const Word* panel, int depth) = nullptr;
    void (*multiply)(const PanelProduct&) = nullptr;
  } narrow;
};

// The kernels that this processor can run, best first.
std::vector<Int8Kernel> int8_kernels();

// Extends floating-point matmul kernels to int8 weights.
std::unique_ptr<MatmulKernels> with_int8(const Team& team, const Int8Kernel& kernel,
                                         std::unique_ptr<MatmulKernels> real);

// Matmuls with fewer outputs, such as local-p's position, stay in fp32.
constexpr int kFewestRoundedOutputs = 8;

// Matmuls with bf16 operands and fp32 accumulation, for a processor with AVX-512 BF16.
std::unique_ptr<MatmulKernels> make_bf16_products(const Team& team,
                                                  std::unique_ptr<MatmulKernels> fp32);

// Matmuls with scaled 16-bit integers, which AVX2 and VNNI multiply faster than floats. `kernel`
// names the instructions as an Int8Kernel does.
std::unique_ptr<MatmulKernels> make_int16_products(const Team& team, std::string_view kernel,
                                                   std::unique_ptr<MatmulKernels> fp32);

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
