#pragma once

#include <optional>
#include <string>

#include "api/train_settings.h"

// What `train` does about the files of an earlier run.
namespace regard {

// Whether --resume finds only a model. Training never leaves one without a checkpoint, so its
// owner has deleted that. Refuses a model that was made with other settings.
bool finished_without_checkpoint(const TrainSettings& settings);

// The checkpoint to resume from, if any. Otherwise refuses to destroy earlier work unasked.
std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files);

// Refuses a file that was made with other settings.
Model resumed_model(const TrainSettings& settings, const SafetensorsFile& file);
void check_same(const Options& saved, const Options& now, const std::string& path);

}  // namespace regard
