#pragma once

#include "models/model.h"
#include "search/search_settings.h"

namespace regard {

// The part of search that means something for pictures.
struct CaptionSearch {
  ModelSearch model;
  int n_best = 1;
  int max_output_length = 0;
  int batch_size = 0;
  int seed = 1;
  bool attention_weights = false;

  // What is `chosen`, laid over the model's own defaults.
  static CaptionSearch for_model(const ModelData& model, const Options& chosen);

  void declare(SettingList& list);
  SearchSettings for_translator() const;
};

}  // namespace regard
