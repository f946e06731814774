#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "autoconfig/train_settings.h"
#include "base/messages.h"
#include "data/text_corpus.h"
#include "pipeline/corpus_cache.h"
#include "pipeline/training_sources.h"

namespace regard {

// The pairs that a run trains and validates on.
struct TrainingData {
  std::optional<CorpusCache> cache;
  TextCorpus train;  // with a cache, a sample
  std::optional<TextCorpus> valid;
  TextCorpus lexicon;
  TextCorpus monolingual;  // its sources are empty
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
// Writes those for --save-split, with a table for each direction. None may be one of the `inputs`.
void save_split(const TrainingData& data, const TrainSettings& settings,
                const std::vector<std::string>& inputs, Messages& messages);

// The image encoder for a run, or null if the features are the user's own. `earlier` is the model
// that the run resumes or fine-tunes, or null; it gives up its encoder.
std::unique_ptr<ResNet> encoder_for(const TrainSettings& settings, ModelFile* earlier,
                                    Listener& listener);

// Gives `data` its pictures' features, and takes out the captions of those that cannot be read.
// `depth` is the number of features at each place, or 0 for any. Returns what it is.
int add_picture_features(TrainingData& data, const TrainSettings& settings, const ResNet* encoder,
                         int depth, Messages& messages, Listener& listener);

}  // namespace regard
