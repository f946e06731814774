#include "train/checkpoints/checkpoint_manager.h"

#include <filesystem>
#include <utility>

#include <cstdlib>
#include "base/fail.h"
#include "io/output_file.h"
#include "train/checkpoints/checkpoint.h"

namespace regard {

CheckpointManager::CheckpointManager(RunFiles files, ModelFile& model, Optimizer& optimizer,
                                     const Validator* validator, RunState& state, size_t pairs,
                                     bool writes)
    : files_(std::move(files)),
      model_(&model),
      optimizer_(&optimizer),
      validator_(validator),
      state_(&state),
      pairs_(pairs),
      writes_(writes) {}

void CheckpointManager::resume_from(const SafetensorsFile& checkpoint, Listener& listener) {
  const RunState saved = read_run_state(checkpoint);
  if (saved.data != state_->data) {
    refuse(
        "{} was made from other training or validation pairs; give the original files, or start "
        "again with --overwrite in place of --resume",
        checkpoint.path());
  }
  optimizer_->restore(checkpoint);
  *state_ = saved;
  if (saved.kept.step != saved.step && !std::filesystem::exists(files_.model)) {
    listener.warn(fmt::format("{} is gone; the checkpoint's weights take its place", files_.model));
    state_->kept = state_->kept_on_schedule = {saved.step};
  }
  // The run may have been killed between writing its checkpoint and its model.
  if (state_->kept.step != saved.step || !writes_) return;
  record_outcome();
  save_model(files_.model, *model_);
}

void CheckpointManager::reopen(const SafetensorsFile& checkpoint) {
  const RunState saved = read_run_state(checkpoint);
  if (!saved.kept_off_schedule()) return;
  if (writes_) restore_scheduled_model(checkpoint, files_);
  state_->kept = saved.kept_on_schedule.validated() ? saved.kept_on_schedule : Kept{saved.step};
}

// The checkpoint goes first, so it always knows of the model that is on disk. Until there is a
// validation to choose by, the model is the latest weights.
void CheckpointManager::save(const Limits& limits) {
  if (!state_->kept.validated()) state_->kept.step = state_->step;
  record_outcome();
  if (files_.model.empty() && state_->kept.step == state_->step)
    kept_in_memory_ = model_bytes(*model_);
  if (!writes_ || files_.model.empty()) return;
  save_checkpoint(files_, *model_, *optimizer_, *state_, limits);
  if (state_->kept.step == state_->step) save_model(files_.model, *model_);
}

std::string CheckpointManager::save_for_resuming(const Limits& limits) {
  if (!files_.model.empty() || !writes_) return files_.model;
  std::string folder = std::filesystem::temp_directory_path() / "regard-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail("cannot make {} to save the run in", folder);
  files_.model = folder + "/model.regard";
  OutputFile model(files_.model);
  model.write(kept_in_memory_);
  model.commit();
  save(limits);
  return files_.model;
}

std::string CheckpointManager::describe() const {
  return fmt::format("{} holds the weights of step {}{}.",
                     files_.model.empty() ? "The model" : files_.model, state_->kept.step,
                     state_->kept.validated() ? ": " + kept_validation().describe() : "");
}

Validation CheckpointManager::kept_validation() const {
  return validator_->recall(state_->kept.loss, state_->kept.score);
}

// Neither times nor limits go in, so that one seed gives one file however the run was divided.
void CheckpointManager::record_outcome() {
  Options& outcome = model_->outcome;
  outcome = {{"steps", std::to_string(state_->step)}, {"pairs", std::to_string(pairs_)}};
  if (state_->kept.step != state_->step || !state_->kept.validated()) return;
  const Validation validation = kept_validation();
  outcome.set("valid-loss", fmt::format("{:.4f}", validation.loss));
  if (!validation.metric.empty()) {
    outcome.set("valid-" + validation.metric, fmt::format("{:.2f}", validation.score));
  }
}

}  // namespace regard
