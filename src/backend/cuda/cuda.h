#pragma once

#include <memory>

#include "tensor/backend.h"

namespace regard {

namespace cuda {
class Gpu;
}

// On the first GPU that CUDA shows. If there is none to use, the refusal says what is missing.
Backend make_cuda_backend(Precision precision);
Backend make_cuda_backend(Precision precision, const std::shared_ptr<cuda::Gpu>& gpu);

}  // namespace regard
