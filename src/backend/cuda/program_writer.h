#pragma once

#include <span>
#include <variant>
#include <vector>

#include "backend/cuda/gpu.h"
#include "tensor/buffer.h"

namespace regard::cuda {

// Writes a program on the host, and hands it to the GPU. See program.h.
class ProgramWriter {
 public:
  static constexpr size_t kCapacity = size_t{4} << 20;

  explicit ProgramWriter(Gpu& gpu);

  // Whether this many bytes of data, and one more kernel, still fit.
  bool has_room(size_t bytes) const;
  // Returns the data's address on the GPU, valid while this program runs.
  std::byte* add_data(const std::byte* data, size_t bytes);

  template <class Kernel>
  void add(int wave, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= kLargestKernel);
    calls_.push_back({wave, Call{append(&kernel, sizeof kernel), Kernels::kind_of<Kernel>(),
                                 kernel.tasks(), cost_of_task<Kernel>()}});
  }
  void add(int wave, const Product& product) {
    calls_.push_back({wave, Call{append(&product, sizeof product), kProductKind}});
  }

  // Starts the program, and leaves this one empty.
  void launch();

 private:
  static constexpr size_t kLargestKernel = 1024;
  static constexpr int kProductKind = -1;

  struct Call {
    Offset kernel = 0;
    int kind = 0;
    int tasks = 0;
    int cost = 0;  // of each task

    int64_t work() const { return int64_t{tasks} * cost; }
    // The blocks needed to finish within `time`, or within one task's time if that is longer.
    int blocks_within(int time) const { return divide_up(tasks, std::max(1, time / cost)); }
  };
  struct Placed {
    int wave;
    Call call;
  };

  Offset append(const void* data, size_t bytes);
  void lay_out_wave(std::span<const Placed> calls);
  void add_wave(std::span<const Placed> calls);
  void end_run();

  Gpu* gpu_;
  Buffer host_, on_gpu_;
  size_t used_;
  std::vector<Placed> calls_;

  // While a program is being laid out:
  std::vector<std::variant<WaveRun, Call>> launches_;
  std::vector<Offset> waves_;  // of the run that is not yet among the launches
  size_t recurring_runs_ = 0;
};

}  // namespace regard::cuda
