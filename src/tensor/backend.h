#pragma once

#include <memory>
#include <string>

#include "tensor/kernels/attention.h"
#include "tensor/kernels/cells.h"
#include "tensor/kernels/copying.h"
#include "tensor/kernels/products.h"
#include "tensor/kernels/rows.h"
#include "tensor/kernels/softmax.h"
#include "tensor/kernels/updates.h"
#include "tensor/transfer.h"

namespace regard {

// Of the operands of matrix products. Sums, weights and optimiser state are always fp32.
enum class Precision {
  automatic,  // bf16 where the hardware has instructions for it
  fp32,
  bf16,
};

// Every kernel, for one device and precision. It holds scratch memory, so it serves one caller at
// a time.
//
// In all kernels, outputs come first, and a name that starts with d is the loss's gradient. What
// a row gets never depends on the other rows or on the number of threads.
struct Backend {
  std::string description;
  DType real = DType::f32;
  bool bf16 = false;
  std::shared_ptr<Device> device;  // whose memory the kernels use; null for the host's
  std::unique_ptr<ProductKernels> products;
  std::unique_ptr<RowKernels> rows;
  std::unique_ptr<CellKernels> cells;
  std::unique_ptr<AttentionKernels> attention;
  std::unique_ptr<SoftmaxKernels> softmax;
  std::unique_ptr<CopyKernels> copying;
  std::unique_ptr<UpdateKernels> updates;
};

}  // namespace regard
