#include "backend/cpu/team.h"

#include <omp.h>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace regard::cpu {
namespace {

constexpr int64_t kLeastSharedCost = 8000;

#if defined(__SSE2__)
// Vanishing gradients and idle optimiser state reach subnormal numbers, which cost many x86
// processors a hundred cycles each. The caller's own mode is put back afterwards.
struct SubnormalsAsZero {
  static constexpr unsigned kFlushInputsAndOutputs = 0x8040;
  SubnormalsAsZero() { _mm_setcsr(earlier | kFlushInputsAndOutputs); }
  ~SubnormalsAsZero() { _mm_setcsr(earlier); }
  unsigned earlier = _mm_getcsr();
};
#else
struct SubnormalsAsZero {};
#endif

}  // namespace

void Team::run(int count, int64_t cost, const void* body, void (*call)(const void*, Share)) const {
  const auto work = [&](int worker, int64_t workers) {
    [[maybe_unused]] const SubnormalsAsZero mode;
    const auto edge = [&](int64_t index) { return static_cast<int>(index * count / workers); };
    if (edge(worker) < edge(worker + 1)) call(body, {edge(worker), edge(worker + 1), worker});
  };
  if (threads_ == 1 || count < 2 || count * cost < kLeastSharedCost) return work(0, 1);
    // Always the whole team: libgomp ends the threads that a smaller one leaves out.
#pragma omp parallel num_threads(threads_)
  work(omp_get_thread_num(), omp_get_num_threads());
}

Team::Loan::Loan(const Team& team) : earlier_(omp_get_max_threads()) {
  omp_set_num_threads(team.size());
}

Team::Loan::~Loan() { omp_set_num_threads(earlier_); }

}  // namespace regard::cpu
