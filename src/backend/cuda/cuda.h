#pragma once

#include <memory>

#include "tensor/backend.h"

namespace regard {

namespace cuda {
class Gpu;
}

// Uses the first visible GPU. If none is usable, the error says what is missing.
Backend make_cuda_backend(Precision precision);
Backend make_cuda_backend(Precision precision, const std::shared_ptr<cuda::Gpu>& gpu);

}  // namespace regard
