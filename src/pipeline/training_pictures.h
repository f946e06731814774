#pragma once

#include <memory>

#include "pipeline/training_data.h"

namespace regard {

// The image encoder for a run, or null if the features are the user's own. `earlier` is the model
// that the run resumes or fine-tunes, or null; it gives up its encoder.
std::unique_ptr<ResNet> encoder_for(const TrainSettings& settings, ModelFile* earlier,
                                    Listener& listener);

// Gives `data` its pictures' features, and takes out the captions of those that cannot be read.
// `depth` is the number of features at each place, or 0 for any. Returns what it is.
int add_picture_features(TrainingData& data, const TrainSettings& settings, const ResNet* encoder,
                         int depth, Messages& messages, Listener& listener);

}  // namespace regard
