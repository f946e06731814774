#include "backend/cpu/threads.h"

#include <omp.h>

#include "os/process.h"

namespace regard::cpu {

// A forked child has none of its parent's workers, and libgomp would wait for them for ever. So
// they end before a fork, and each side starts its own when it next needs them. LLVM's OpenMP
// handles forks itself, and holds a lock meanwhile, so ending its workers would deadlock.
void expect_threads() {
#ifndef KMP_VERSION_MAJOR
  [[maybe_unused]] static const bool is_registered =
      os::call_before_forks([] { omp_pause_resource_all(omp_pause_hard); });
#endif
}

// A team always asks for all its threads: libgomp ends those that a smaller request leaves out.
void run_on_threads(int threads, const void* context, ThreadBody body) {
#pragma omp parallel num_threads(threads)
  body(context, omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace regard::cpu
