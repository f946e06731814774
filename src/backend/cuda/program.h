// A step of a recurrent model is a thousand tiny kernels, and launching one costs more than running
// it. So kernels are recorded as a program, in one block of the GPU's memory. Those that do not
// depend on each other form a wave, and one launch runs a whole wave. Since a launch finds its
// kernels and their shapes in memory, a CUDA graph of launches serves any batch of as many waves.
#pragma once

#include <type_traits>

#include "backend/cuda/kernels/attention.h"
#include "backend/cuda/kernels/cells.h"
#include "backend/cuda/kernels/copying.h"
#include "backend/cuda/kernels/heads.h"
#include "backend/cuda/kernels/products.h"
#include "backend/cuda/kernels/rows.h"
#include "backend/cuda/kernels/softmax.h"
#include "backend/cuda/kernels/updates.h"

namespace regard::cuda {

template <class... Kernel>
struct KernelList {
  template <class Sought>
  static constexpr int kind_of() {
    static_assert((std::is_same_v<Sought, Kernel> || ...), "add the kernel to Kernels");
    int kind = 0;
    static_cast<void>(((!std::is_same_v<Sought, Kernel> && ++kind) && ...));
    return kind;
  }

  // A fingerprint that changes with the kernels' order and sizes.
  static constexpr uint64_t layout() {
    uint64_t hash = 0;
    ((hash = hash * 1'000'003 + sizeof(Kernel)), ...);
    return hash;
  }

  // Calls visit(the kernel of this kind that lies at `bytes`).
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
  template <class Visit>
  REGARD_PORTABLE static void visit(int kind, const std::byte* bytes, const Visit& visit) {
    int other = 0;
    static_cast<void>(
        ((kind == other++ && (visit(*reinterpret_cast<const Kernel*>(bytes)), true)) || ...));
  }
};

using Kernels =
    KernelList<TileProduct<16>, TileProduct<32>, TileProduct<64>, DotProducts, Each<Narrow>,
               Each<NarrowTransposed>, Each<Zero>, Each<Copy>, Each<AddScaled>, Each<Repeat>,
               Each<Gather>, Groups, Each<ScatterAdd>, Each<SumBands>, Each<Dropout>, Each<Tanh>,
               Each<TanhBackward>, Each<Relu>, Each<ReluBackward>, Each<Maxout>,
               Each<MaxoutBackward>, Normalize, NormalizeBackward, Each<Lstm>, Each<LstmBackward>,
               Each<Ssru>, Each<SsruBackward>, Each<Gate>, Each<GateBackward>, Each<ScalarGate>,
               ScalarGateBackward, Each<Blend>, Each<BlendBackward>, Attend, AttendBackward,
               AttendHeads, AttendHeadsBackward, Each<Guide>, Each<Pull>, Loss, LogSoftmax,
               Each<Mix>, Each<Bar>, TopK, Merge, MergeBackward, Each<CopyKeysBackward>, SumSquares,
               Total, Each<ClippingScale>, Each<Descend<SgdRule>>, Each<Descend<AdamRule>>,
               Each<Descend<AdadeltaRule>>>;

// An offset into a program, in bytes.
using Offset = uint32_t;

// One kernel of a wave, and the blocks of the launch that run it. A wave is a list of these, and
// ends with one that has no blocks.
struct alignas(16) Command {
  Offset kernel = 0;
  int kind = 0;
  int first_block = 0;
  int blocks = 0;
};

// Waves that run one after another.
struct WaveRun {
  const std::byte* program = nullptr;
  Offset entry = 0;  // holds the offset of the list of the waves' offsets
  int waves = 0;
  bool recurs = false;  // whether later programs may have the same entry and as many waves

  template <class T>
  REGARD_PORTABLE const T* find(Offset offset) const {
    return reinterpret_cast<const T*>(program + offset);
  }
};

// What one block of a wave's launch does. `wait` is called before any tensor is touched.
template <class Wait>
REGARD_PORTABLE void run_block(const WaveRun& run, int wave, int block, const Wait& wait) {
  const Command* next = run.find<Command>(run.find<Offset>(*run.find<Offset>(run.entry))[wave]);
  Command command = *next;
  while (command.blocks > 0 && block >= command.first_block + command.blocks) command = *++next;
  if (command.blocks == 0) return;
  Kernels::visit(command.kind, run.program + command.kernel, [&](const auto& stored) {
    const auto kernel = stored;  // or each store would make the compiler read it again
    wait();
    for (int task = block - command.first_block; task < kernel.tasks(); task += command.blocks) {
      kernel.run(ThreadBlock(), task);
    }
  });
}

}  // namespace regard::cuda
