#include "backend/cuda/driver/launcher.h"
#include "backend/cuda/driver/staging.h"
#include "backend/cuda/gpu.h"

namespace regard::cuda {
namespace {

[[noreturn]] void refuse_gpu(const std::string& cause, const std::string& remedy) {
  throw InputError("--device cuda " + cause + "; " + remedy + ", or use --device cpu");
}

cudaDeviceProp first_gpu() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) refuse_gpu("finds no NVIDIA driver", "install one");
  cudaDeviceProp properties;
  const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status == cudaErrorInsufficientDriver) {
    refuse_gpu("needs a driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                   ", and this one is for " + std::to_string(driver / 1000),
               "update it");
  }
  if (status != cudaSuccess) {
    refuse_gpu(std::string("finds no GPU (") + cudaGetErrorString(status) + ")",
               "check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  return properties;
}

class NvidiaGpu final : public Gpu {
 public:
  explicit NvidiaGpu(const cudaDeviceProp& properties)
      : name_(properties.name),
        stream_(create<decltype(stream_)>(cudaStreamCreateWithFlags, cudaStreamNonBlocking)),
        staging_(stream_.get()),
        launcher_(stream_.get(), properties.multiProcessorCount) {
    if (launcher_.architecture() == 0) {
      refuse_gpu("has no code for the " + name_,
                 "build with -DCMAKE_CUDA_ARCHITECTURES=" +
                     std::to_string(10 * properties.major + properties.minor));
    }
  }
  ~NvidiaGpu() override { cudaStreamSynchronize(stream_.get()); }

  std::string name() const override { return name_; }
  bool has_bf16() const override { return launcher_.architecture() >= 80; }
  int blocks() const override { return launcher_.blocks(); }

  std::byte* allocate(size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return static_cast<std::byte*>(memory);
  }
  void release(std::byte* memory) noexcept override {
    cudaStreamSynchronize(stream_.get());
    cudaFree(memory);
  }
  void write(Tensor to, const std::byte* values) override { staging_.write(to, values); }
  Arrival read(Tensor from) override { return staging_.read(from); }

  void run(const WaveRun& run) override { launcher_.run(run); }
  void run_alone(int kind, const std::byte* kernel) override { launcher_.run_alone(kind, kernel); }

  // cuBLAS stores by columns, so it is asked for c^T = b^T a^T.
  void multiply(const Product& product) override {
    if (!blas_) {
      blas_ = create<decltype(blas_)>(cublasCreate);
      check(cublasSetStream(blas_.get(), stream_.get()));
    }
    const auto& [c, a, b, transpose_a, transpose_b, write] = product;
    const cudaDataType type = a.type == DType::bf16 ? CUDA_R_16BF : CUDA_R_32F;
    const float one = 1;
    const float kept = write == Write::add ? 1 : 0;
    check(cublasGemmEx(blas_.get(), transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                       transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, c.cols, c.rows, product.depth(),
                       &one, b.data, type, b.stride, a.data, type, a.stride, &kept, c.data,
                       CUDA_R_32F, c.stride, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }

 private:
  std::string name_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Staging staging_;
  Launcher launcher_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
};

}  // namespace

Gpu* regard_open_gpu(uint64_t layout) {
  return layout == Kernels::layout() ? new NvidiaGpu(first_gpu()) : nullptr;
}

}  // namespace regard::cuda
