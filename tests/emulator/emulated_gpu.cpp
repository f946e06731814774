#include "emulator/emulated_gpu.h"

#include <cstring>
#include <map>
#include <new>
#include <vector>

#include "os/machine.h"

#ifndef _WIN32
#include <sys/mman.h>
#endif

namespace regard::testing {
namespace {

// So that the host cannot read the device's memory by mistake.
void set_reachable([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes,
                   [[maybe_unused]] bool is_reachable) {
#ifndef _WIN32
  mprotect(memory, bytes, is_reachable ? PROT_READ | PROT_WRITE : PROT_NONE);
#endif
}

float element(const Tensor& x, bool transposed, int r, int c) {
  if (transposed) std::swap(r, c);
  return x.type == DType::bf16 ? cuda::from_bf16(x.row<uint16_t>(r)[c]) : x.row(r)[c];
}

class EmulatedGpu final : public cuda::Gpu {
  std::string name() const override { return "emulated GPU"; }
  bool has_bf16() const override { return true; }
  int blocks() const override { return 24; }

  std::byte* allocate(size_t bytes) override {
    constexpr size_t kMostSpoilt = size_t{1} << 20;  // all of it would slow the tests down
    void* memory = os::allocate_pages(bytes);
    if (memory == nullptr) throw std::bad_alloc();
    std::memset(memory, 0xff, std::min(bytes, kMostSpoilt));
    set_reachable(memory, bytes, false);
    return allocated_.emplace(static_cast<std::byte*>(memory), bytes).first->first;
  }

  void release(std::byte* memory) noexcept override {
    os::free_pages(memory, allocated_.extract(memory).mapped());
  }

  void write(Tensor to, const std::byte* values) override {
    const size_t row = to.cols * size_of(to.type);
    with_memory([&] {
      for (int r = 0; r < to.rows; ++r) std::memcpy(to.address(r), values + r * row, row);
    });
  }

  Arrival read(Tensor from) override {
    std::vector<std::byte> values;
    with_memory([&] {
      for (int r = 0; r < from.rows; ++r) {
        values.insert(values.end(), from.address(r), from.address(r, from.cols));
      }
    });
    return [values = std::move(values)](std::byte* to) { std::ranges::copy(values, to); };
  }

  void run(const cuda::WaveRun& run) override {
    with_memory([&] {
      for (int wave = 0; wave < run.waves; ++wave) {
        for (int block = blocks(); block-- > 0;) cuda::run_block(run, wave, block, [] {});
      }
    });
  }

  void run_alone(int kind, const std::byte* kernel) override {
    with_memory([&] {
      cuda::Kernels::visit(kind, kernel, [](const auto& found) {
        for (int task = found.tasks(); task-- > 0;) found.run(cuda::ThreadBlock(), task);
      });
    });
  }

  void multiply(const cuda::Product& product) override {
    with_memory([&] {
      for (int r = 0; r < product.c.rows; ++r) {
        for (int c = 0; c < product.c.cols; ++c) {
          float sum = 0;
          for (int k = 0; k < product.depth(); ++k) {
            sum += element(product.a, product.transpose_a, r, k) *
                   element(product.b, product.transpose_b, k, c);
          }
          cuda::put(product.c.row(r)[c], sum, product.write);
        }
      }
    });
  }

  template <class Work>
  void with_memory(const Work& work) {
    for (const auto& [memory, bytes] : allocated_) set_reachable(memory, bytes, true);
    work();
    for (const auto& [memory, bytes] : allocated_) set_reachable(memory, bytes, false);
  }

  std::map<std::byte*, size_t> allocated_;
};

}  // namespace

std::unique_ptr<cuda::Gpu> make_emulated_gpu() { return std::make_unique<EmulatedGpu>(); }

}  // namespace regard::testing
