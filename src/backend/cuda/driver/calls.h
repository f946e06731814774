// Turns CUDA's errors into exceptions, and wraps its handles for RAII.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <type_traits>

#include "regard/error.h"

namespace regard::cuda {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later call would report it again
  if (status == cudaErrorMemoryAllocation) {
    throw Error(
        "the GPU is out of memory; lower --batch-size, and --max-length or --hidden-size in "
        "training or --beam-size in translation, or end other programs that use it");
  }
  throw Error(std::string("the GPU failed: ") + cudaGetErrorString(status));
}

inline void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation);
  throw Error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

// Calls make(&handle, arguments...).
template <class Owner, class Make, class... Arguments>
Owner create(Make make, Arguments... arguments) {
  typename Owner::pointer handle = nullptr;
  check(make(&handle, arguments...));
  return Owner(handle);
}

}  // namespace regard::cuda
