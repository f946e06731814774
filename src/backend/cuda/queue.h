#pragma once

#include <exception>
#include <memory>

#include "backend/cuda/hazards.h"
#include "backend/cuda/program_writer.h"
#include "tensor/arena.h"
#include "tensor/backend.h"

namespace regard::cuda {

// The GPU as the rest of Regard sees it. Kernels are queued, and are launched only when the host
// asks for a value. The results are those of running them in order.
class Queue final : public Device {
 public:
  explicit Queue(std::shared_ptr<Gpu> gpu);

  template <class Kernel>
  void run(const Kernel& kernel) {
    if (kernel.tasks() > 0) add(kernel);
  }
  template <class Element>
  void each(int rows, int cols, const Element& element) {
    run(Each<Element>{element, rows, cols});
  }
  template <class Element>
  void each(const Tensor& shape, const Element& element) {
    each(shape.rows, shape.cols, element);
  }
  void multiply(const Product& product) {
    if (product.c.size() > 0 && product.depth() > 0) add(product);
  }

  // The result is valid until the next read, or the next call of recycle_scratch().
  Tensor scratch(int rows, int cols, DType type = DType::f32) {
    scratch_bytes_ += size_of(type) * rows * cols;
    return scratch_.tensor(rows, cols, type);
  }
  // Keeps scratch memory from growing with the batch.
  void recycle_scratch();
  int blocks() const { return gpu_->blocks(); }

  std::byte* allocate(size_t bytes) override { return gpu_->allocate(bytes); }
  void release(std::byte* memory) noexcept override;
  void write(Tensor to, const std::byte* values) override;
  Arrival read(Tensor from) override;

 private:
  template <class Work>
  void add(const Work& work) {
    if (!program_.has_room(0)) launch();
    work.declare(hazards_);
    program_.add(hazards_.place(), work);
  }
  void launch();
  void launch_and_free_scratch();

  std::shared_ptr<Gpu> gpu_;
  ProgramWriter program_;
  Hazards hazards_;
  Arena scratch_;
  size_t scratch_bytes_ = 0;
  std::exception_ptr failure_;  // after a launch has failed, no value can be trusted
};

// Sets every family of kernels except the matmuls.
void add_kernels(Backend& backend, Queue& queue);

std::unique_ptr<MatmulKernels> make_products(Queue& queue, bool bf16);

}  // namespace regard::cuda
