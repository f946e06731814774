#pragma once

#include <memory>

#include "backend/cuda/gpu.h"

namespace regard::testing {

// Runs the CUDA back end's programs and kernels on the host, with one thread for each block. It is
// stricter than a GPU where it can be: its memory faults if the host touches it and starts as NaNs,
// and a wave's blocks run last first. It cannot show a race within a block, and has plain loops in
// the place of cuBLAS and the tensor cores.
std::unique_ptr<cuda::Gpu> make_emulated_gpu();

}  // namespace regard::testing
