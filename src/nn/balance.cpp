#include "nn/balance.h"

#include <algorithm>

namespace regard {
namespace {

bool is_named(const Weight& weight, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](auto ending) { return weight.name.ends_with(ending); });
}

bool has_self_attending_encoder(const Weights& weights) {
  return std::ranges::count(weights.all(), "encoder.0.self.output.weight", &Weight::name) > 0;
}

}  // namespace

Balance balance_of(const Weights& weights, const Weight& weight) {
  if (weight.role == Role::embedding) return {1, 10};
  if (weight.role == Role::tied || weight.role == Role::scaled) return {1, 3};
  if (weight.role == Role::score_matrix) return {0.25, 0.25};
  if (weights.reads_tied_table(weight)) return {8, 8};
  // A Transformer's matrices read normalised vectors, which are far longer than a cell's state.
  if (is_named(weight, {"key_value.weight", "source.query.weight"})) return {1, 0.3};
  if (is_named(weight,
               {"self.output.weight", "source.output.weight", "feed_forward.output.weight"}))
    return {0.3, 0.3};
  if (is_named(weight, {"output.copy.weight"}) && has_self_attending_encoder(weights))
    return {0.1, 0.1};
  return {};
}

}  // namespace regard
