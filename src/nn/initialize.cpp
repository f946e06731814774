#include "nn/initialize.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "nn/balance.h"

namespace regard {
namespace {

using Values = std::vector<double>;

Values uniform(size_t count, double limit, Random& random) {
  Values values(count);
  for (double& value : values) value = limit * (2 * random.uniform() - 1);
  return values;
}

Values normal(size_t count, double deviation, Random& random) {
  Values values(count);
  for (double& value : values) value = deviation * random.normal();
  return values;
}

// Orthogonal initialisation: Gram-Schmidt on Gaussian rows, for each n x n block on its own.
Values orthogonal_blocks(size_t rows, size_t n, Random& random) {
  Values values = normal(rows * n, 1, random);
  for (size_t r = 0; r < rows; ++r) {
    double* row = &values[r * n];
    for (size_t earlier = r / n * n; earlier < r; ++earlier) {
      const double* done = &values[earlier * n];
      const double overlap = std::inner_product(row, row + n, done, 0.0);
      for (size_t c = 0; c < n; ++c) row[c] -= overlap * done[c];
    }
    const double norm = std::sqrt(std::inner_product(row, row + n, row, 0.0));
    for (size_t c = 0; c < n; ++c) row[c] /= norm;
  }
  return values;
}

Values start_values(const Weight& weight, Initialization scheme, Random random) {
  const Tensor shape = weight.value;
  if (weight.role == Role::gain) return Values(shape.size(), 1);
  if (scheme == Initialization::uniform) return uniform(shape.size(), 0.1, random);
  if (weight.role == Role::bias) return Values(shape.size());
  if (weight.role == Role::recurrent) return orthogonal_blocks(shape.rows, shape.cols, random);
  if (scheme == Initialization::glorot) {
    // An embedding lookup reads one row, so the vocabulary's size does not count as fan-in.
    if (weight.role == Role::embedding) return uniform(shape.size(), 1, random);
    if (weight.role == Role::tied || weight.role == Role::scaled)
      return uniform(shape.size(), std::sqrt(3.0 / shape.cols), random);
    return uniform(shape.size(), std::sqrt(6.0 / (shape.rows + shape.cols)), random);
  }
  if (weight.role == Role::score_vector) return Values(shape.size());
  return normal(shape.size(), weight.role == Role::score_matrix ? 0.001 : 0.01, random);
}

}  // namespace

void initialize(const Weights& weights, Initialization scheme, Random random, bool balanced) {
  for (const Weight& weight : weights.all()) {
    Values values = start_values(weight, scheme, random.at(weight.name));
    const double factor = balanced ? balance_of(weights, weight).start : 1;
    for (double& value : values) value *= factor;
    upload<double>(weight.value, values);
  }
}

}  // namespace regard
