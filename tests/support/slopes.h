#pragma once

#include <numeric>

#include "base/random.h"
#include "ops/weight.h"
#include "support/gradients.h"

namespace regard::testing {

// Along a random direction: an error in any element shows, at the cost of only two passes.
inline ::testing::AssertionResult has_true_slope(const Weight& weight, Random random,
                                                 const std::function<double()>& loss) {
  const std::vector<double> start = download<double>(weight.value);
  const std::vector<double> gradient = download<double>(weight.grad);
  std::vector<double> direction(start.size());
  for (double& element : direction) element = random.normal();
  Tensors t(DType::f64);
  const Var distance{
      t.of({0}),
      t.of({std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0)})};
  return has_true_gradient(distance, [&] {
    std::vector<double> moved = start;
    for (size_t i = 0; i < moved.size(); ++i) moved[i] += distance.value.get(0, 0) * direction[i];
    upload<double>(weight.value, moved);
    const double result = loss();
    upload<double>(weight.value, start);
    return result;
  });
}

}  // namespace regard::testing
