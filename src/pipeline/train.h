#pragma once

#include "pipeline/training_data.h"
#include "regard/training.h"
#include "train/ranks.h"

namespace regard {

// The one way to train a model. `spec` has what the user gave. It keeps nothing between calls.
TrainingResult train(TrainSpec spec, TrainingSources sources, Listener& listener);

// A stage of another run, inside that run's call of train(). It neither tunes nor shows its model.
TrainingResult train_stage(TrainSpec spec, const TrainingSources& sources, const Ranks& ranks,
                           Listener& listener);

// Its model, from its file or its bytes.
SafetensorsFile open_result(const TrainingResult& result);

}  // namespace regard
