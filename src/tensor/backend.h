#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tensor/kernels/attention.h"
#include "tensor/kernels/cells.h"
#include "tensor/kernels/copying.h"
#include "tensor/kernels/heads.h"
#include "tensor/kernels/products.h"
#include "tensor/kernels/rows.h"
#include "tensor/kernels/softmax.h"
#include "tensor/kernels/updates.h"
#include "tensor/profile.h"
#include "tensor/transfer.h"

namespace regard {

// The precision of matmul operands. Results, weights and optimiser state are always fp32.
enum class Precision {
  automatic,  // bf16 or int16, where the hardware makes those faster
  fp32,
  bf16,
};

struct Backend;

// A thread pool for independent jobs. Running a job on each thread is faster than parallelising
// their small kernels.
class Workers {
 public:
  virtual ~Workers() = default;

  virtual int size() const = 0;
  // For one thread. It can use the weights that the team's back end has packed.
  virtual Backend make_backend() const = 0;
  // Calls job(i, worker) for each i in [0, count), giving the next to whichever worker is free.
  // If jobs throw, so does this.
  virtual void run(int count, const std::function<void(int, int)>& job) const = 0;
};

// One step of a time loop is too small to share among many threads. So the loop's kernels are
// queued, and each group of threads then runs them all on its own rows. No result changes.
class RowGroups {
 public:
  virtual ~RowGroups() = default;

  virtual bool suit(int rows) const = 0;
  // An empty queue. It takes the kernels in which row r of a result depends on row r alone.
  virtual Backend& begin() = 0;
  virtual void run() = 0;
};

// Every kernel, for one device and precision. It holds scratch memory, so it serves one caller at
// a time.
//
// In all kernels, outputs come first, and dx is the loss's gradient with respect to x. A row's
// result never depends on the other rows or on the number of threads.
struct Backend {
  std::string description;
  DType real = DType::f32;
  bool bf16 = false;
  bool int16 = false;  // it can also use weights that were packed for fp32, but not the reverse
  std::shared_ptr<Device> device;  // whose memory the kernels use; null for the host's
  std::unique_ptr<MatmulKernels> products;
  std::unique_ptr<RowKernels> rows;
  std::unique_ptr<CellKernels> cells;
  std::unique_ptr<AttentionKernels> attention;
  std::unique_ptr<HeadKernels> heads;
  std::unique_ptr<SoftmaxKernels> softmax;
  std::unique_ptr<CopyKernels> copying;
  std::unique_ptr<UpdateKernels> updates;
  std::unique_ptr<Workers> workers;   // if it has several threads
  std::unique_ptr<RowGroups> groups;  // likewise, unless a library threads its products
  std::shared_ptr<Profile> profile;   // if one is kept
};

}  // namespace regard
