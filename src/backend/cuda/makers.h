#pragma once

#include "backend/cuda/queue.h"
#include "tensor/backend.h"

namespace regard::cuda {

// Sets every family of kernels except the matmuls.
void add_kernels(Backend& backend, Queue& queue);

std::unique_ptr<MatmulKernels> make_products(Queue& queue, bool bf16);

}  // namespace regard::cuda
