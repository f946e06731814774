#pragma once

#include <string>
#include <vector>

#include "tensor/kernels/attention.h"

namespace regard::testing {

struct AttentionForm {
  std::string name;
  Comparison comparison;
  Window window;
};

// Every comparison in every kind of window, with D = 2.
inline std::vector<AttentionForm> attention_forms() {
  const std::pair<std::string, Comparison> comparisons[] = {
      {"dot", Comparison::dot}, {"additive", Comparison::additive}, {"slots", Comparison::slots}};
  std::vector<AttentionForm> forms;
  for (const auto& [name, comparison] : comparisons) {
    forms.push_back({name + ", global", comparison, {}});
    forms.push_back({name + ", monotonic", comparison, {WindowKind::monotonic, 2}});
    forms.push_back({name + ", predicted", comparison, {WindowKind::predicted, 2}});
    forms.push_back({name + ", renormalised", comparison, {WindowKind::predicted, 2, true}});
  }
  return forms;
}

}  // namespace regard::testing
