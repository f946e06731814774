#pragma once

#include <span>
#include <vector>

#include "align/aligner.h"
#include "align/alignment.h"
#include "engine/warnings.h"
#include "search/batching.h"

namespace regard {

// What links are made from.
enum class LinkWeights { attention, foresight, posterior, learnt };

struct AlignerSettings {
  Units units;
  AlignmentMethod method;
  bool small_jumps = false;
  Combination combine = Combination::geometric_mean;
  double threshold = -1;
  int max_input_length = 0;
  int batch_size = kScoredTogether;

  void declare(SettingList& list);
  // These choose what was left open, and refuse choices that contradict each other. `list` is the
  // one that declared them.
  void settle(SettingList& list, const ModelFile& model, bool two_way) const;
  void settle_without_model(SettingList& list) const;
  double threshold_for(LinkWeights weights, bool two_way) const;
};

struct AlignedPair : Answer<Alignment> {
  int source_units = 0;
  size_t source_tokens = 0;
};

// By one model's attention, or with a `reverse` by that of one for each direction. The models must
// have attention.
std::vector<AlignedPair> align_pairs(Backend& backend, const ModelFile& model,
                                     const ModelFile* reverse, std::span<const InputPair> pairs,
                                     const AlignerSettings& settings);

}  // namespace regard
