#include "nn/balance.h"

namespace regard {

Balance balance_of(const Weights& weights, const Weight& weight) {
  if (weight.role == Role::embedding) return {1, 10};
  if (weight.role == Role::tied || weight.role == Role::scaled) return {1, 3};
  if (weight.role == Role::score_matrix) return {0.25, 0.25};
  if (weights.reads_tied_table(weight)) return {8, 8};
  return {};
}

}  // namespace regard
