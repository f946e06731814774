#pragma once

#include <string>

#include "model_file/search_defaults.h"
#include "settings/setting_list.h"
#include "tensor/kernels/softmax.h"
#include "tokenize/units.h"

namespace regard {

enum class AlignmentOffset { automatic, predicting_step, next_step };

void declare_alignment_offset(SettingList& list, AlignmentOffset& offset);

struct SearchSettings {
  SearchDefaults model;
  int n_best = 1;
  int max_output_length = 0;
  int batch_size = 0;
  Mixture ensemble = Mixture::logits;
  bool allow_unknown = true;
  bool replace_unknown = false;
  std::string dictionary;
  AlignmentOffset alignment_offset = AlignmentOffset::automatic;
  bool attention_weights = false;
  bool alignments = false;
  Units units;
  int seed = 1;  // of HardAttentionMode::sample

  void declare(SettingList& list);

  bool replaces_unknown() const { return replace_unknown || !dictionary.empty(); }
  bool needs_attention() const { return attention_weights || alignments || replaces_unknown(); }
  // For a line that has more tokens than are read.
  std::string cut_warning() const;
  int shortest_output(size_t source_tokens) const;
  int longest_output(size_t source_tokens) const;
};

constexpr int kScoredTogether = 64;       // pairs
constexpr int kMostLocalTokens = 10'000;  // that local attention reads unless told otherwise

}  // namespace regard
