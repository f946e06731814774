// Stands in for the CUDA module when its folder is on LD_LIBRARY_PATH.
#include "emulator/emulated_gpu.h"

regard::cuda::Gpu* regard::cuda::regard_open_gpu(uint64_t layout) {
  return layout == Kernels::layout() ? testing::make_emulated_gpu().release() : nullptr;
}
