#include "backend/cpu/team.h"

#include <atomic>
#include <exception>
#include <mutex>

#include "backend/cpu/sharing_account.h"
#include "backend/cpu/threads.h"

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

Team::Team(int threads) : threads_(threads), account_(std::make_shared<SharingAccount>()) {
  if (threads > 1) expect_threads();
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
  run_on_threads(threads_, [&](int worker, int workers) {
    const Clock::time_point own_start = Clock::now();
    work(worker, {worker, workers});
    busy.fetch_add((Clock::now() - own_start).count(), std::memory_order_relaxed);
  });
  account_->record(began, Clock::now(), Clock::duration(busy.load()));
}

bool Team::run_together(const std::function<std::chrono::nanoseconds(int)>& body) const {
  using Clock = SharingAccount::Clock;
  const Clock::time_point began = Clock::now();
  if (!account_->worth_sharing(began)) return false;
  std::atomic<Clock::rep> busy = 0;
  std::atomic<bool> has_run = false;
  run_on_threads(threads_, [&](int worker, int workers) {
    if (workers != threads_) return;
    const Clock::time_point own_start = Clock::now();
    const Clock::duration waited = body(worker);
    busy += (Clock::now() - own_start - waited).count();
    has_run = true;
  });
  account_->record(began, Clock::now(), Clock::duration(busy.load()));
  return has_run;
}

void Team::run_jobs(int count, const std::function<void(int, int)>& job) const {
  std::atomic<int> next = 0;
  std::exception_ptr failure;
  std::mutex failing;
  run_on_threads(count > 1 ? threads_ : 1, [&](int worker, int /*workers*/) {
    for (int i = next++; i < count; i = next++) {
      try {
        job(i, worker);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failing);
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace regard::cpu
