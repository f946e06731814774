#include "backend/cpu/groups/row_groups.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <thread>
#include <utility>

#include "backend/cpu/groups/kernel_queue.h"
#include "tensor/buffer.h"

namespace regard::cpu {
namespace {

using std::chrono::nanoseconds;

// Each group reads all the weights, and with fewer rows it would wait for them.
constexpr int kFewestRowsInGroup = 16;

// The waits are microseconds, which is less than a sleeping thread takes to wake.
class alignas(kCacheLine) Barrier {
 public:
  nanoseconds wait(int threads) {
    const auto began = std::chrono::steady_clock::now();
    const unsigned round = round_;
    if (++arrived_ == threads) {
      arrived_ = 0;
      ++round_;
    }
    while (round_ == round) std::this_thread::yield();
    return std::chrono::steady_clock::now() - began;
  }

 private:
  std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> round_ = 0;
};

// Each thread has its own rows. For a product, a group pools them and divides the columns instead.
class ThreadGroups final : public RowGroups {
 public:
  ThreadGroups(Team team, std::function<Backend(const Team&)> make_backend)
      : team_(std::move(team)), make_backend_(std::move(make_backend)) {}

  bool suit(int rows) const override { return rows >= 2 * kFewestRowsInGroup; }

  Backend& begin() override {
    queue_.clear();
    return queueing_;
  }

  void run() override {
    while (std::ssize(seats_) < team_.size()) seats_.emplace_back(make_backend_);
    divide_rows();
    const int threads = team_.size();
    const int groups = std::clamp(edges_.back() / kFewestRowsInGroup, 1, threads);
    const bool is_shared = team_.run_together([&](int thread) {
      const int group = ((thread + 1) * groups - 1) / threads;
      return run_as(thread, group * threads / groups, (group + 1) * threads / groups);
    });
    if (!is_shared) {
      edges_ = {0, edges_.back()};
      run_as(0, 0, 1);
    }
    std::exception_ptr failure;
    for (Seat& seat : seats_) {
      if (seat.failure) failure = std::exchange(seat.failure, nullptr);
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  struct Seat {
    explicit Seat(const std::function<Backend(const Team&)>& make) : backend(make(team)) {}

    Barrier barrier;  // of the group that starts with this thread
    Team team{1};
    Backend backend;
    std::exception_ptr failure;
  };

  // The first rows are the longest sequences, so the first threads get fewer.
  void divide_rows() {
    int rows = 0;
    int64_t all = 0;
    for (const QueuedKernel& kernel : queue_) {
      rows = std::max(rows, kernel.rows);
      all += kernel.rows;
    }
    std::vector<int> endings(rows + 1);
    for (const QueuedKernel& kernel : queue_) ++endings[kernel.rows];
    edges_.assign(1, 0);
    for (int64_t row = 0, work = 0, kernels = std::ssize(queue_); row < rows; ++row) {
      kernels -= endings[row];
      while ((work + kernels / 2) * team_.size() > all * std::ssize(edges_))
        edges_.push_back(static_cast<int>(row));
      work += kernels;
    }
    edges_.resize(team_.size() + 1, rows);
  }

  // For a thread of the group from `first` to `end`. Returns how long it waited for the others.
  nanoseconds run_as(int thread, int first, int end) {
    Seat& seat = seats_[thread];
    nanoseconds waited{};
    for (bool was_pooled = false; const QueuedKernel& kernel : queue_) {
      if (kernel.rows <= edges_[first]) continue;
      const bool is_pooled = kernel.is_product && end - first > 1;
      if (std::exchange(was_pooled, is_pooled) || is_pooled)
        waited += seats_[first].barrier.wait(end - first);
      const int row = edges_[is_pooled ? first : thread];
      const int rows = std::min(kernel.rows, edges_[is_pooled ? end : thread + 1]) - row;
      seat.team.take_part(is_pooled ? thread - first : 0, is_pooled ? end - first : 1);
      try {
        if (rows > 0) kernel.run(seat.backend, {row, rows});
      } catch (...) {
        seat.failure = std::current_exception();  // and on, or the others would wait for ever
      }
    }
    return waited;
  }

  Team team_;
  std::function<Backend(const Team&)> make_backend_;
  KernelQueue queue_;
  Backend queueing_ = make_queueing_backend(queue_);
  std::deque<Seat> seats_;  // for each thread
  std::vector<int> edges_;  // each thread's first row, and then the number of rows
};

}  // namespace

std::unique_ptr<RowGroups> make_row_groups(const Team& team,
                                           std::function<Backend(const Team&)> make_backend) {
  return std::make_unique<ThreadGroups>(team, std::move(make_backend));
}

}  // namespace regard::cpu
