#pragma once

#include <memory>
#include <string>

#include "tensor/kernels/products.h"

namespace regard {

// What a weight is for. It decides the initialisation, and whether the weight is packed for matmul.
enum class Role {
  embedding,     // [vocabulary, size]
  scaled,        // an embedding that is multiplied by the root of its size
  tied,          // an embedding that is also the output layer's matrix
  matrix,        // [outputs, inputs], as are the next two
  recurrent,     // a square block for each gate
  score_matrix,  // inside an attention score
  score_vector,  // [1, size], as are the next two
  bias,
  gain,
};

struct Weight {
  bool is_vector() const { return role >= Role::score_vector; }
  bool is_multiplied() const { return !is_vector() && role >= Role::tied; }

  std::string name;
  Role role = Role::matrix;
  Tensor value;
  Tensor grad;
  std::unique_ptr<PackedMatrix> forward, backward;
  // For a frozen weight fed embeddings: W e + b precomputed for the first tokens, a row each.
  Tensor lookup;
};

}  // namespace regard
