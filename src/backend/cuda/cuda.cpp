#include "backend/cuda/cuda.h"

#include "backend/cuda/queue.h"
#include "base/fail.h"
#include "os/process.h"

namespace regard {

Backend make_cuda_backend(Precision precision) {
  const auto [entry, failure] = os::load_module(cuda::kModuleName, "regard_open_gpu");
  if (entry == nullptr) {
    refuse(
        "--device cuda needs CUDA's libraries, and {} beside the program ({}); install CUDA 12.3 "
        "or later and build with -DREGARD_CUDA=ON, or use --device cpu",
        cuda::kModuleName, failure);
  }
  const auto open_gpu = reinterpret_cast<decltype(&cuda::regard_open_gpu)>(entry);
  const std::shared_ptr<cuda::Gpu> gpu(open_gpu(cuda::Kernels::layout()));
  if (!gpu) {
    refuse("{} is from another build of Regard; build it again, or use --device cpu",
           cuda::kModuleName);
  }
  return make_cuda_backend(precision, gpu);
}

Backend make_cuda_backend(Precision precision, const std::shared_ptr<cuda::Gpu>& gpu) {
  if (precision == Precision::bf16 && !gpu->has_bf16()) {
    refuse("the {} has no bf16 instructions; use --precision fp32", gpu->name());
  }
  const bool bf16 = precision != Precision::fp32 && gpu->has_bf16();
  const auto queue = std::make_shared<cuda::Queue>(gpu);
  Backend backend{.description = fmt::format("{}, {}", gpu->name(), bf16 ? "bf16" : "fp32"),
                  .bf16 = bf16,
                  .device = queue,
                  .products = cuda::make_products(*queue, bf16)};
  cuda::add_kernels(backend, *queue);
  return backend;
}

}  // namespace regard
