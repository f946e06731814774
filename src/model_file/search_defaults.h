#pragma once

#include "nn/attention.h"
#include "settings/setting_list.h"

namespace regard {

constexpr int kMostTokens = 100'000;  // in one sequence

// The part of search that belongs with a model. Training validates with it and stores it, and
// `translate` starts from it.
struct SearchDefaults {
  int beam_size = 5;
  double length_penalty = 1;
  int max_input_length = 1000;
  double min_length_ratio = 0;
  int min_length_margin = 0;
  double max_length_ratio = 3;
  int max_length_margin = 10;
  bool shortlist = false;
  HardAttentionMode look = HardAttentionMode::expectation;

  void declare(SettingList& list);
  bool operator==(const SearchDefaults&) const = default;
};

}  // namespace regard
