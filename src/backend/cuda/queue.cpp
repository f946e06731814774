#include "backend/cuda/queue.h"

#include <utility>

namespace regard::cuda {

Queue::Queue(std::shared_ptr<Gpu> gpu)
    : gpu_(std::move(gpu)), program_(*gpu_), scratch_(gpu_.get()) {}

void Queue::launch() {
  hazards_.clear();
  if (failure_) std::rethrow_exception(failure_);
  try {
    program_.launch();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

void Queue::launch_and_free_scratch() {
  launch();
  scratch_.reset();
  scratch_bytes_ = 0;
}

void Queue::recycle_scratch() {
  constexpr size_t kMostBytes = size_t{256} << 20;
  if (scratch_bytes_ > kMostBytes) launch_and_free_scratch();
}

// Kernels that are queued but not yet launched may still use the memory.
void Queue::release(std::byte* memory) noexcept {
  try {
    launch();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next launch reports it
  }
  gpu_->release(memory);
}

// A batch's indices travel inside the program, so that a step has one copy to the GPU.
void Queue::write(Tensor to, const std::byte* values) {
  const size_t bytes = to.size() * size_of(to.type);
  if (bytes == 0) return;
  if (size_of(to.type) != sizeof(float) || !program_.has_room(bytes)) {
    launch();
    return gpu_->write(to, values);
  }
  const Tensor from{program_.add_data(values, bytes), to.rows, to.cols, to.cols, to.type};
  const Each<Copy> copy{{to, from, Write::assign}, to.rows, to.cols};
  program_.add(hazards_.write(to).place(), copy);
}

Device::Arrival Queue::read(Tensor from) {
  if (from.size() == 0) return [](std::byte* /*to*/) {};
  launch_and_free_scratch();
  return gpu_->read(from);
}

}  // namespace regard::cuda
