#pragma once

#include <optional>
#include <vector>

#include "autoconfig/train_settings.h"
#include "base/messages.h"
#include "data/text_corpus.h"
#include "pipeline/corpus_cache.h"

namespace regard {

struct TrainingSources {
  std::vector<PairSource> train, valid;
};

// The pairs that a run trains and validates on.
struct TrainingData {
  std::optional<CorpusCache> cache;
  TextCorpus train;  // with a cache, a sample
  std::optional<TextCorpus> valid;
  // For captions, whose sources are these pictures' names.
  std::unique_ptr<FeatureMaps> pictures;
};

// `base` is the model to fine-tune, or null.
TrainingData read_training_data(const TrainingSources& sources, const TrainSettings& settings,
                                const ModelFile* base, Messages& messages, Listener& listener);

// The training pairs whose source is one of --valid, if validation will accept their targets.
TextCorpus other_answers(const TrainingData& data, const TrainSettings& settings);

// Moves --hold-out pairs from `train` to `valid`.
void hold_out_validation(TrainingData& data, const TrainSettings& settings);
// Writes those for --save-split.
void save_split(const TrainingData& data, const TrainSettings& settings);

}  // namespace regard
