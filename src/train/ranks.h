#pragma once

#include <exception>
#include <functional>
#include <span>

#include "tensor/backend.h"

namespace regard {

// The processes of one run. This class is a process on its own; a module has the one for MPI. Every
// rank must make the same calls in the same order, and gets the same results.
class Ranks {
 public:
  static constexpr const char* kModuleName = "libregard_mpi.so";

  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  // The leader writes the files and the messages, and its clock is the run's.
  bool leads() const { return rank() == 0; }

  // Each value becomes its sum over the ranks. Throws the error of a rank that has failed instead.
  void sum(std::span<double> values) const;
  // Runs `job`. If it throws on any rank, all throw, with the message of the first that failed.
  void run_together(const std::function<void()>& job) const;
  // For an error outside run_together, which other ranks may have entered. True on one rank.
  bool reports(const std::exception& error) const;

  double broadcast(double value) const;
  void wait_for_all() const { broadcast(0); }
  bool agree_on(uint64_t value) const;
  // `gradients` is one row, on the host or on a device.
  void share_gradients(Tensor gradients, bool as_bf16) const;

 private:
  virtual void reduce_sum(std::span<double> /*values*/) const {}
  virtual void sum_gradients(std::span<float> /*values*/, bool /*as_bf16*/) const {}
  // A process that ends between these takes the other ranks down, which would wait for it for ever.
  virtual void begin_run() const {}
  virtual void end_run() const {}

  std::exception_ptr announce_failure(const std::exception& own) const;
  std::exception_ptr agree_on_failure(const std::exception* own) const;

  mutable bool all_know_of_failure_ = false;
};

extern "C" const Ranks* regard_join_ranks();

// Those that mpirun or srun started with this process. Without them, nothing is loaded.
const Ranks& ranks_of_this_job();

}  // namespace regard
