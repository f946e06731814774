#pragma once

#include "model_file/model_file.h"
#include "search/search_settings.h"

namespace regard {

// The part of search that means something for pictures.
struct CaptionSearch {
  SearchDefaults model;
  int n_best = 1;
  int max_output_length = 0;
  int batch_size = 0;
  int seed = 1;
  bool attention_weights = false;

  // What is `chosen`, laid over the model's own defaults.
  static CaptionSearch for_model(const ModelFile& model, const Options& chosen);

  void declare(SettingList& list);
  SearchSettings for_translator() const;
};

}  // namespace regard
