#include "backend/cuda/driver/launcher.h"

namespace regard::cuda {
namespace {

// From compute capability 9.0 on, a launch starts while the one before is still running, and finds
// its arguments in that time. It waits here before it touches a tensor.
__device__ void wait_for_earlier_launches() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__global__ __launch_bounds__(kBlockSize, 2) void wave_kernel(WaveRun run, int wave) {
  run_block(run, wave, blockIdx.x, [] { wait_for_earlier_launches(); });
}

template <class Kernel>
__global__ __launch_bounds__(kBlockSize) void lone_kernel(Kernel kernel) {
  wait_for_earlier_launches();
  for (int task = blockIdx.x; task < kernel.tasks(); task += gridDim.x) {
    kernel.run(ThreadBlock(), task);
  }
}

}  // namespace

Launcher::Launcher(cudaStream_t stream, int multiprocessors)
    : stream_(stream), multiprocessors_(multiprocessors) {
  cudaFuncAttributes attributes;
  const cudaError_t status = cudaFuncGetAttributes(&attributes, wave_kernel);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) return;
  check(status);
  architecture_ = attributes.ptxVersion;
}

template <class... Arguments>
void Launcher::launch(void (*function)(Arguments...), int blocks, Arguments... arguments) {
  cudaLaunchAttribute early_start{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = dim3(kBlockSize),
                                  .stream = stream_,
                                  .attrs = &early_start,
                                  .numAttrs = architecture_ >= 90 ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, function, arguments...));
}

void Launcher::launch_waves(const WaveRun& run) {
  for (int wave = 0; wave < run.waves; ++wave) launch(wave_kernel, blocks(), run, wave);
}

Launcher::Graph Launcher::capture(const WaveRun& run) {
  using Captured = Owned<cudaGraph_t, cudaGraphDestroy>;
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
  const auto end_capture = [&] {
    return create<Captured>([&](cudaGraph_t* made) { return cudaStreamEndCapture(stream_, made); });
  };
  try {
    launch_waves(run);
  } catch (const Error&) {
    end_capture();
    throw;
  }
  return create<Graph>(cudaGraphInstantiateWithFlags, end_capture().get(), 0);
}

void Launcher::run(const WaveRun& run) {
  constexpr int kMostWavesInGraphs = 100'000;  // each takes some of the GPU's memory
  if (!run.recurs) return launch_waves(run);
  if (waves_in_graphs_ > kMostWavesInGraphs) {
    graphs_.clear();
    waves_in_graphs_ = 0;
  }
  Graph& graph = graphs_[{run.program + run.entry, run.waves}];
  if (!graph) {
    graph = capture(run);
    waves_in_graphs_ += run.waves;
  }
  check(cudaGraphLaunch(graph.get(), stream_));
}

void Launcher::run_alone(int kind, const std::byte* kernel) {
  Kernels::visit(kind, kernel, [&]<class Kernel>(const Kernel& found) {
    launch(lone_kernel<Kernel>, std::min(found.tasks(), 32 * multiprocessors_), found);
  });
}

}  // namespace regard::cuda
