#pragma once

#include <vector>

#include "autoconfig/train_settings.h"
#include "data/pair_source.h"

namespace regard {

// What a run learns from. Each of the last two lists has single files.
struct TrainingSources {
  std::vector<PairSource> train, valid, lexicons, monolingual;
};

// Those that the flags name, with any languages that come before their names.
TrainingSources sources_named_by(const TrainSettings& settings);

// All that a run reads, which no output may be.
std::vector<std::string> files_read(const TrainSettings& settings, const TrainingSources& sources);

// Refuses sources that do not go together, or with the settings. Gives each corpus its weight.
void check_sources(const TrainSettings& settings, TrainingSources& sources);

// Where any corpus names its languages, or the `earlier` model has several, gives every one its
// languages, and the settings those that all have. Returns the directions that the model is to
// have: none for a model of one pair of languages. `earlier` is resumed or fine-tuned, and may be
// null.
std::vector<LanguagePair> settle_languages(TrainSpec& spec, TrainingSources& sources,
                                           const ModelFile* earlier);

}  // namespace regard
