#pragma once

#include <optional>

#include "data/corpus.h"
#include "pipeline/training_data.h"
#include "train/training_plan.h"

namespace regard {

// All that a run needs for its first update.
struct PreparedRun {
  TrainingData data;
  ModelFile model;
  EncodedCorpus encoded;
  std::vector<std::string> setting_warnings;
  Messages messages;
  Clock::duration extraction{};  // of pictures' features, which --max-time leaves out
};

// Reads the pairs, completes the settings from them, and makes the model or takes the
// checkpoint's. `speed` is that of all the ranks, as in AutoConfigInput.
PreparedRun prepare_run(TrainSpec& spec, const TrainingSources& sources,
                        const std::optional<SafetensorsFile>& checkpoint, double speed,
                        Listener& listener);

}  // namespace regard
