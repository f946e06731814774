#pragma once

#include <string>

#include "backend/cuda/program.h"
#include "tensor/device.h"

namespace regard::cuda {

// c = a b, or c += a b. The operands are both fp32 or both bf16, and c is fp32.
struct Product {
  Tensor c, a, b;
  bool transpose_a = false, transpose_b = false;
  Write write = Write::assign;

  int depth() const { return transpose_a ? a.rows : a.cols; }
  void declare(auto& uses) const { uses.write(c).read(a, b); }
};

// All that needs CUDA itself. It lives in a module of its own, so that the program starts without
// CUDA's libraries. Calls take effect in order.
class Gpu : public Device {
 public:
  virtual std::string name() const = 0;
  virtual bool has_bf16() const = 0;
  // How many blocks the launch of a wave has.
  virtual int blocks() const = 0;

  virtual void run(const WaveRun& run) = 0;
  // Launches a large kernel on its own. `kernel` points to its arguments in host memory.
  virtual void run_alone(int kind, const std::byte* kernel) = 0;
  virtual void multiply(const Product& product) = 0;
};

constexpr const char* kModuleName = "libregard_cuda.so";

// The module's one entry. It throws an InputError if there is no GPU that it can use, and
// returns null if `layout` is not its own Kernels::layout().
extern "C" __attribute__((visibility("default"))) Gpu* regard_open_gpu(uint64_t layout);

}  // namespace regard::cuda
