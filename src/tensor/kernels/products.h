#pragma once

#include <memory>
#include <span>
#include <stdexcept>

#include "tensor/tensor.h"

namespace regard {

// The right operand of a matmul, packed in the layout and precision that its kernels prefer.
class PackedMatrix {
 public:
  virtual ~PackedMatrix() = default;
};

// One that can be packed a band of the weight's rows at a time, by several threads. An update then
// packs each band while it is still in cache.
class BandedMatrix : public PackedMatrix {
 public:
  static constexpr int kBandRows = 64;

  virtual void pack_band(Tensor weight, int first_row) = 0;
};

// Weights are stored [outputs, inputs].
enum class Pass {
  forward,   // y = x W^T
  backward,  // dx = dy W
};

// One use of a weight, which adds dy^T x to its gradient.
struct WeightGradTerm {
  Tensor dy;  // [rows, outputs]
  Tensor x;   // [rows, inputs]
};

class MatmulKernels {
 public:
  virtual ~MatmulKernels() = default;

  // While training, a GPU may gain speed by letting a row's rounding depend on the other rows.
  virtual void set_training(bool /*training*/) {}

  // These kernels, or floating-point ones if these round a row to one scale. That would lose a
  // small number that stands beside large ones.
  virtual MatmulKernels& floating() { return *this; }

  // Fills `packed`, which is empty or was packed before from the same shape for the same pass. Each
  // row that is multiplied by an i8 weight is first rounded to int8 too.
  virtual void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) = 0;
  // For the forward pass: the rows index[r] of an i8 weight, or zeros where that is negative.
  virtual void pack_int8_rows(std::unique_ptr<PackedMatrix>& /*packed*/, Tensor /*weight*/,
                              Tensor /*index*/) {
    throw std::logic_error("this back end holds no int8");
  }

  // y = x w + bias. The bias [1, y.cols] is optional.
  virtual void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) = 0;
  // y += x w
  virtual void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) = 0;
  // dw += dy^T x over all terms, as one matmul.
  virtual void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) = 0;
};

}  // namespace regard
