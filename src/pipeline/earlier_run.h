#pragma once

#include <filesystem>
#include <optional>

#include "os/signals.h"
#include "pipeline/training_data.h"

namespace regard {

// What training does about the files of an earlier run, and about its own.

// Refuses to write over any file that the run reads, or where it cannot keep a model.
void check_outputs(const TrainSettings& settings, const TrainingSources& sources);

// Marks the model that --overwrite will replace, so that --resume cannot take it for the result of
// this run. A run that fails or is stopped without having changed anything takes the mark away.
class OutdatedMark {
 public:
  explicit OutdatedMark(const RunFiles& files);
  OutdatedMark(const OutdatedMark&) = delete;
  OutdatedMark& operator=(const OutdatedMark&) = delete;
  ~OutdatedMark();

  // Until the run's first save. Call before the earlier checkpoint is removed.
  void keep() {
    made_.clear();
    removal_.reset();
  }

 private:
  std::filesystem::path made_;
  std::optional<os::RemovalOnSignal> removal_;
};

// Whether --resume finds a run with --overwrite that never saved.
bool resumes_an_overwrite(const RunFiles& files);

// Whether --resume finds only a model. Training never leaves one without a checkpoint, so its
// owner has deleted that.
bool finished_without_checkpoint(const RunFiles& files);

// The checkpoint to resume from, if any. Otherwise refuses to destroy earlier work unasked.
std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files);

// Takes the settings of the run that made this model or checkpoint, and its limits unless the user
// says when to end. Refuses a request for other settings.
void inherit_run(const SafetensorsFile& file, TrainSpec& spec);

}  // namespace regard
