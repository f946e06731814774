#pragma once

#include <span>
#include <vector>

#include "tensor/kernels/products.h"

namespace regard::cpu {

// The rows of all terms of a weight's gradient, concatenated. They are the inner dimension of the
// matmul that computes it.
struct FactorRows {
  void assign(std::span<const WeightGradTerm> uses) {
    dy.clear();
    x.clear();
    for (const WeightGradTerm& use : uses) {
      for (int r = 0; r < use.x.rows; ++r) {
        dy.push_back(use.dy.row(r));
        x.push_back(use.x.row(r));
      }
    }
  }

  std::vector<const float*> dy, x;
};

}  // namespace regard::cpu
