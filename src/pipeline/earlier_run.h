#pragma once

#include <optional>
#include <string>

#include "pipeline/train_request.h"

// What `train` does about the files of an earlier run.
namespace regard {

// Whether --resume finds only a model. Training never leaves one without a checkpoint, so its
// owner has deleted that. Refuses a model that was made with other settings.
bool finished_without_checkpoint(const TrainRequest& request, const RunFiles& files);

// The checkpoint to resume from, if any. Otherwise refuses to destroy earlier work unasked.
std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files);

// The settings of the run that made this model or checkpoint. Refuses a request for others.
Options settings_of_run(const TrainRequest& request, const SafetensorsFile& file);

// That run's limits, unless the request says when to end.
Options limits_of_run(const TrainRequest& request, const SafetensorsFile& checkpoint);

}  // namespace regard
