#pragma once

#include <cmath>
#include <span>

#include "tensor/kernels/products.h"

namespace regard {

// A weight whose packed copies the optimiser refreshes after updating it.
struct Repacking {
  Tensor weight;
  BandedMatrix* forward;
  BandedMatrix* backward;
};

// All of a model's weights and their gradients, each as a single row.
struct Update {
  Tensor weights;
  Tensor gradients;     // left as zeros for the next batch
  Tensor squared_norm;  // [1, 1] f64, of the gradients. It stays a tensor so no device waits on it
  double clip = 0;      // the largest norm allowed; 0 for any
  double rate = 0;
  std::span<const Repacking> repackings;  // in the order of `weights`
  bool lazy = false;                      // skips weights whose gradient is zero, and their moments
  double kept = 1;  // the factor on each weight before it moves, for weight decay

  // The factor that clips the gradients.
  REGARD_PORTABLE double scale() const {
    const double norm = std::sqrt(squared_norm.get(0, 0));
    return clip > 0 && norm > clip ? clip / norm : 1;
  }
};

// Kingma and Ba (2015), algorithm 1.
struct Adam {
  Tensor m, v;
  double beta1 = 0, beta2 = 0, epsilon = 0;
  double step = 0;  // from 1
};

// Zeiler (2012), algorithm 1. `rate` multiplies the step; the paper has none.
struct Adadelta {
  Tensor squared_gradients, squared_steps;
  double rho = 0, epsilon = 0;
};

class UpdateKernels {
 public:
  virtual ~UpdateKernels() = default;

  // sum [1, 1] f64 = the sum of the squares of x [1, n].
  virtual void sum_squares(Tensor sum, Tensor x) = 0;
  virtual void sgd(const Update& update) = 0;
  virtual void adam(const Update& update, const Adam& adam) = 0;
  virtual void adadelta(const Update& update, const Adadelta& adadelta) = 0;
};

}  // namespace regard
