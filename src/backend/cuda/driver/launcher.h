#pragma once

#include <map>
#include <utility>

#include "backend/cuda/driver/calls.h"
#include "backend/cuda/program.h"

namespace regard::cuda {

// Starts our own kernels.
class Launcher {
 public:
  Launcher(cudaStream_t stream, int multiprocessors);

  // The compute capability of the code that this GPU runs, such as 80; 0 if the build has none.
  int architecture() const { return architecture_; }
  int blocks() const { return 2 * multiprocessors_; }

  void run(const WaveRun& run);
  void run_alone(int kind, const std::byte* kernel);

 private:
  using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  template <class... Arguments>
  void launch(void (*function)(Arguments...), int blocks, Arguments... arguments);
  void launch_waves(const WaveRun& run);
  Graph capture(const WaveRun& run);

  cudaStream_t stream_;
  int multiprocessors_;
  int architecture_ = 0;
  std::map<std::pair<const std::byte*, int>, Graph> graphs_;  // by entry and number of waves
  int waves_in_graphs_ = 0;
};

}  // namespace regard::cuda
