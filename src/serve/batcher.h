#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "regard/model.h"

namespace regard::serve {

struct Item {
  std::string source;  // a sentence, or a picture's bytes
  std::string target;  // if it is to be aligned
  std::string prefix;  // of its output
};
using Outcome = std::variant<Result, Alignment>;

// One request's work. Its functions are called on the batcher's threads.
struct Job {
  std::vector<Item> items;
  // Jobs of one kind share batches, for which the `run` of any of them will do.
  std::string kind;
  std::function<std::vector<Outcome>(std::span<const Item>)> run;

  std::function<bool()> is_abandoned;
  // One of these is called, unless the job is abandoned. If `finish` throws, `fail` follows.
  std::function<void(std::span<const Outcome>)> finish;
  std::function<void(const std::exception_ptr&)> fail;
};

// Runs the items of all jobs in shared batches. Jobs take turns, so a long one holds up no other.
class Batcher {
 public:
  struct Counts {
    int64_t jobs = 0;  // waiting or under way
    int64_t batches = 0;
    int64_t items = 0;
    int64_t abandoned = 0;
    double busy_seconds = 0;
  };

  Batcher(int threads, int batch_size, int most_jobs);
  // Waits for the batches under way, and drops the rest.
  ~Batcher();

  // False if there are too many jobs already.
  bool submit(Job job);
  Counts counts() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Task;
  struct Share;
  using Batch = std::vector<Share>;

  void work();
  void stop();
  Batch take_batch();
  static void run(std::span<Share> shares);
  // Returns the tasks that have ended.
  std::vector<std::shared_ptr<Task>> record_results(Batch& batch);
  void drop_abandoned();
  // Gives up the items that no thread has taken.
  void withdraw(Task& task);

  const size_t batch_size_;
  const int most_jobs_;

  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::list<std::shared_ptr<Task>> waiting_;  // those with items that no thread has taken
  size_t waiting_items_ = 0;
  Counts counts_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace regard::serve
