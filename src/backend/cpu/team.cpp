#include "backend/cpu/team.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <exception>

#include "backend/cpu/sharing_account.h"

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

// A forked child has none of its parent's workers, and libgomp would wait for them for ever. So
// they end before a fork, and each side starts its own when it next needs them. LLVM's OpenMP
// handles forks itself, and holds a lock meanwhile, so ending its workers would deadlock.
void end_workers_before_forks() {
#ifndef KMP_VERSION_MAJOR
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);
#endif
}

}  // namespace

Team::Team(int threads) : threads_(threads), account_(std::make_shared<SharingAccount>()) {
  if (threads > 1) end_workers_before_forks();
}

void Team::run(int count, int64_t cost, const void* body, void (*call)(const void*, Share)) const {
  const auto work = [&](int worker, Part part) {
    [[maybe_unused]] const SubnormalsAsZero mode;
    const auto edge = [&](int64_t index) { return static_cast<int>(index * count / part.parts); };
    const Share share{edge(part.index), edge(part.index + 1), worker};
    if (share.begin < share.end) call(body, share);
  };
  if (threads_ == 1 || count < 2 || count * cost < kLeastSharedCost) return work(0, *part_);
  using Clock = SharingAccount::Clock;
  const Clock::time_point began = Clock::now();
  if (!account_->worth_sharing(began)) return work(0, {});

  std::atomic<Clock::rep> busy = 0;
  // Always the whole team: libgomp ends the threads that a smaller one leaves out.
#pragma omp parallel num_threads(threads_)
  {
    const Clock::time_point own_start = Clock::now();
    work(omp_get_thread_num(), {omp_get_thread_num(), omp_get_num_threads()});
    busy.fetch_add((Clock::now() - own_start).count(), std::memory_order_relaxed);
  }
  account_->record(began, Clock::now(), Clock::duration(busy.load()));
}

bool Team::run_together(const std::function<std::chrono::nanoseconds(int)>& body) const {
  using Clock = SharingAccount::Clock;
  const Clock::time_point began = Clock::now();
  if (!account_->worth_sharing(began)) return false;
  std::atomic<Clock::rep> busy = 0;
  std::atomic<bool> has_run = false;
#pragma omp parallel num_threads(threads_)
  if (omp_get_num_threads() == threads_) {
    const Clock::time_point own_start = Clock::now();
    const Clock::duration waited = body(omp_get_thread_num());
    busy += (Clock::now() - own_start - waited).count();
    has_run = true;
  }
  account_->record(began, Clock::now(), Clock::duration(busy.load()));
  return has_run;
}

void Team::run_jobs(int count, const std::function<void(int, int)>& job) const {
  std::atomic<int> next = 0;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads_) if (count > 1)
  for (int i = next++; i < count; i = next++) {
    try {
      job(i, omp_get_thread_num());
    } catch (...) {
      next = count;
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Team::Loan::Loan(const Team& team, bool shared) : earlier_(omp_get_max_threads()) {
  omp_set_num_threads(shared ? team.size() : 1);
}

Team::Loan::~Loan() { omp_set_num_threads(earlier_); }

}  // namespace regard::cpu
