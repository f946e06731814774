#include "serve/batcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace regard::serve {
namespace {

// A batch takes as long as its longest item, so long ones go apart, and few at a time.
constexpr size_t kLongItemBytes = 400;
constexpr size_t kLongBatchBytes = 2000;
constexpr std::chrono::milliseconds kLongestLinger{2};

size_t bytes_of(const Item& item) {
  return item.source.size() + item.target.size() + item.prefix.size();
}

}  // namespace

struct Batcher::Task {
  explicit Task(Job given)
      : job(std::move(given)), untaken(job.items.size()), answers(job.items.size()) {
    std::iota(untaken.begin(), untaken.end(), 0);
    std::ranges::sort(untaken, {}, [&](size_t i) { return bytes_of(job.items[i]); });
  }

  size_t next_bytes() const { return bytes_of(job.items[untaken.back()]); }

  void conclude() {
    try {
      if (failure) std::rethrow_exception(failure);
      job.finish(answers);
    } catch (const std::exception&) {
      job.fail(std::current_exception());
    }
  }

  const Job job;
  std::vector<size_t> untaken;  // the longest is next, so a large job's batches are of like length
  int shares_under_way = 0;
  std::vector<Outcome> answers;
  std::exception_ptr failure;
  bool is_dropped = false;
};

// A task's part of a batch.
struct Batcher::Share {
  std::shared_ptr<Task> task;
  std::vector<size_t> items;
  std::exception_ptr failure;
};

Batcher::Batcher(int threads, int batch_size, int most_jobs)
    : batch_size_(batch_size), most_jobs_(most_jobs) {
  try {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
  } catch (const std::exception&) {
    stop();
    throw;
  }
}

Batcher::~Batcher() { stop(); }

void Batcher::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool Batcher::submit(Job job) {
  auto task = std::make_shared<Task>(std::move(job));
  if (task->untaken.empty()) {
    task->conclude();
    return true;
  }
  {
    const std::lock_guard lock(mutex_);
    if (counts_.jobs >= most_jobs_) drop_abandoned();
    if (counts_.jobs >= most_jobs_) return false;
    ++counts_.jobs;
    waiting_items_ += task->untaken.size();
    waiting_.push_back(std::move(task));
  }
  has_work_.notify_one();
  return true;
}

Batcher::Counts Batcher::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void Batcher::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    Batch batch = take_batch();
    if (batch.empty()) continue;
    if (!waiting_.empty()) has_work_.notify_one();
    lock.unlock();
    const Clock::time_point began = Clock::now();
    run(batch);
    const Clock::duration taken = Clock::now() - began;
    lock.lock();
    counts_.busy_seconds += std::chrono::duration<double>(taken).count();
    std::vector<std::shared_ptr<Task>> ended = record_results(batch);
    lock.unlock();
    for (const auto& task : ended) task->conclude();
    const size_t answered = ended.size();
    ended.clear();
    batch.clear();
    lock.lock();
    // Clients that were answered together come back together. Without a pause, the first would get
    // a batch to itself. A lone client is never kept waiting.
    if (answered > 1) {
      has_work_.wait_for(lock, std::min<Clock::duration>(taken / 10, kLongestLinger),
                         [&] { return stopping_ || waiting_items_ >= answered; });
    }
  }
}

Batcher::Batch Batcher::take_batch() {
  drop_abandoned();
  if (waiting_.empty()) return {};
  const Task& first = *waiting_.front();
  const bool is_long = first.next_bytes() > kLongItemBytes;
  size_t items = 0, bytes = 0;
  const auto take_from = [&](Share& share) {
    Task& task = *share.task;
    if (items == batch_size_ || task.untaken.empty()) return false;
    if ((task.next_bytes() > kLongItemBytes) != is_long) return false;
    if (is_long && items > 0 && bytes + task.next_bytes() > kLongBatchBytes) return false;
    ++items;
    bytes += task.next_bytes();
    share.items.push_back(task.untaken.back());
    task.untaken.pop_back();
    return true;
  };

  Batch batch;
  for (auto next = waiting_.begin(); next != waiting_.end() && items < batch_size_;) {
    if (Share share{*next}; share.task->job.kind == first.job.kind && take_from(share)) {
      batch.push_back(std::move(share));
      next = waiting_.erase(next);
    } else {
      ++next;
    }
  }
  for (size_t before = 0; std::exchange(before, items) < items;) {
    for (Share& share : batch) take_from(share);
  }
  for (const Share& share : batch) {
    ++share.task->shares_under_way;
    if (!share.task->untaken.empty()) waiting_.push_back(share.task);
  }
  waiting_items_ -= items;
  ++counts_.batches;
  counts_.items += static_cast<int64_t>(items);
  return batch;
}

// No two shares hold the same item, so the answers need no lock.
void Batcher::run(std::span<Share> shares) {
  try {
    std::vector<Item> items;
    for (const Share& share : shares) {
      for (const size_t i : share.items) items.push_back(share.task->job.items[i]);
    }
    std::vector<Outcome> answers = shares.front().task->job.run(items);
    for (size_t next = 0; const Share& share : shares) {
      for (const size_t i : share.items) share.task->answers[i] = std::move(answers.at(next++));
    }
  } catch (const std::exception&) {
    if (shares.size() == 1) {
      shares.front().failure = std::current_exception();
      return;
    }
    // Each goes alone, so that only the one at fault fails.
    for (Share& share : shares) run({&share, 1});
  }
}

std::vector<std::shared_ptr<Batcher::Task>> Batcher::record_results(Batch& batch) {
  std::vector<std::shared_ptr<Task>> ended;
  for (Share& share : batch) {
    Task& task = *share.task;
    if (share.failure && !task.failure) {
      task.failure = std::move(share.failure);
      withdraw(task);
      waiting_.remove(share.task);
    }
    if (--task.shares_under_way > 0 || !task.untaken.empty()) continue;
    --counts_.jobs;
    if (!task.is_dropped) ended.push_back(share.task);
  }
  return ended;
}

void Batcher::drop_abandoned() {
  waiting_.remove_if([&](const std::shared_ptr<Task>& task) {
    if (!task->job.is_abandoned()) return false;
    withdraw(*task);
    task->is_dropped = true;
    ++counts_.abandoned;
    if (task->shares_under_way == 0) --counts_.jobs;
    return true;
  });
}

void Batcher::withdraw(Task& task) {
  waiting_items_ -= task.untaken.size();
  task.untaken.clear();
}

}  // namespace regard::serve
