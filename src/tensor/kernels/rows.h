#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace regard {

enum class Write { assign, add };

// A dropout mask is never stored. It is a function of these and of the column, so the backward
// pass draws it again, and a token gets the same mask in any batch.
struct DropoutMask {
  Tensor row_keys;   // [rows, 1] i32: which example and position each row is
  uint32_t key = 0;  // which seed, update and place in the model
  double rate = 0;

  static constexpr uint32_t kColumnStride = 0x9e3779b9;
  static constexpr uint32_t kFirstFactor = 0x7feb352d;
  static constexpr uint32_t kSecondFactor = 0x846ca68b;

  // Chris Wellons's 32-bit hash "lowbias32", less its last shift, which moves no high bit.
  static constexpr uint32_t hash(uint32_t x) {
    x = (x ^ (x >> 16)) * kFirstFactor;
    return (x ^ (x >> 15)) * kSecondFactor;
  }
  REGARD_PORTABLE uint32_t row_seed(int row) const { return hash(row_keys.index(row) ^ key); }
  // An element is dropped if the top 24 bits of its hash are below this.
  constexpr int32_t threshold() const { return static_cast<int32_t>(rate * (1 << 24)); }
};

// Kernels that move and add whole rows.
class RowKernels {
 public:
  virtual ~RowKernels() = default;

  virtual void zero(Tensor y) = 0;
  virtual void copy(Tensor y, Tensor x, Write write) = 0;
  // y += factor * x
  virtual void add_scaled(Tensor y, Tensor x, double factor) = 0;
  // y[r] = x[index[r]], or zeros where the index is negative. x may be i8.
  virtual void gather(Tensor y, Tensor x, Tensor index) = 0;
  // y[index[r]] += x[r] in the order of r, leaving out negative indices.
  virtual void scatter_add(Tensor y, Tensor x, Tensor index) = 0;
  // y[0] += the sum of x's rows.
  virtual void add_row_sum(Tensor y, Tensor x) = 0;
  // y gets x / (1 - rate) where the mask keeps it, and 0 elsewhere.
  virtual void dropout(Tensor y, Tensor x, const DropoutMask& mask, Write write) = 0;
};

}  // namespace regard
