#pragma once

#include <span>
#include <vector>

#include "engine/warnings.h"
#include "regard/results.h"
#include "search/batching.h"

namespace regard {

struct ScoringSettings {
  double length_penalty = 0;
  int max_input_length = 0;
  int max_output_length = 10'000;
  int batch_size = kScoredTogether;

  void declare(SettingList& list);
};

std::vector<Answer<PairScore>> score_pairs(Backend& backend, const ModelFile& model,
                                           std::span<const InputPair> pairs,
                                           const ScoringSettings& settings);

}  // namespace regard
