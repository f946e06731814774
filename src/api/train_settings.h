#pragma once

#include <string>
#include <vector>

#include "api/job.h"
#include "api/presets.h"
#include "models/model.h"
#include "search/search_settings.h"
#include "train/recipe.h"

namespace regard {

// How text becomes training pairs.
struct DataSettings {
  int vocabulary_size = 0;
  int min_count = 1;
  int max_length = 250;

  void declare(SettingList& list);
};

// Everything that `train` is told.
struct TrainSettings {
  std::vector<std::vector<std::string>> train, valid;
  RunFiles files;
  TableSettings reading;
  Preset preset = Preset::none;
  TokenKind tokens = TokenKind::subword;
  TextSettings text;
  std::string source_tokenizer, target_tokenizer;
  DataSettings data;
  NetworkSettings network;
  Recipe recipe;
  Limits limits;
  ModelSearch search;
  MachineSettings machine;

  Options stated;  // by the user or the preset, as against defaults

  void declare(SettingList& list);

  // Flags over the config file, over the preset, over the defaults. Refuses what cannot work.
  static TrainSettings resolve(const Options& flags, Listener& listener);

  // The settings, beside the network's, that a model records and a resumed run must repeat.
  Options training_record() const { return values_of(recipe).override_with(values_of(data)); }
};

}  // namespace regard
