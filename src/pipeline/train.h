#pragma once

#include "pipeline/training_data.h"
#include "regard/training.h"

namespace regard {

// The one way to train a model. `spec` has what the user gave. It keeps nothing between calls.
TrainingResult train(TrainSpec spec, const TrainingSources& sources, Listener& listener);

}  // namespace regard
