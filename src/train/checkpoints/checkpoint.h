#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model_file/model_file.h"
#include "train/checkpoints/run_state.h"
#include "train/optimizers/optimizer.h"

namespace regard {

// A checkpoint is a model file with more in it, so every command can use one as a model.
void save_checkpoint(const RunFiles& files, const ModelFile& model, const Optimizer& optimizer,
                     const RunState& state, const Limits& limits);

// The files MODEL.checkpoint-STEP that exist, the latest first.
std::vector<std::string> numbered_checkpoints(const RunFiles& files);

// Those of an earlier run, which --resume would otherwise take for the new run's.
void remove_checkpoints(const RunFiles& files);

// A run's last validation may fall between scheduled ones and win. The checkpoint then holds the
// model file that lost, since a longer run would have kept that one. This puts it back.
void restore_scheduled_model(const SafetensorsFile& checkpoint, const RunFiles& files);

// Refuses a model file that is not a checkpoint.
RunState read_run_state(const SafetensorsFile& checkpoint);

// While this empty file exists, the model is an earlier run's, which a run with --overwrite has yet
// to replace.
std::filesystem::path outdated_mark(const RunFiles& files);

}  // namespace regard
