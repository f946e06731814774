#include "train/checkpoints/checkpoint_manager.h"

#include <filesystem>
#include <utility>

#include <algorithm>
#include <cstdlib>
#include "base/fail.h"
#include "io/output_file.h"
#include "os/files.h"
#include "train/checkpoints/checkpoint.h"

namespace regard {
namespace {

std::string recorded_loss(double loss) { return fmt::format("{:.4f}", loss); }

bool has_weights_of(const SafetensorsFile& checkpoint, const SafetensorsFile& model) {
  return std::ranges::all_of(model.tensors(), [&](const StoredTensor& tensor) {
    const StoredTensor* saved = checkpoint.find(tensor.name);
    return saved != nullptr && std::ranges::equal(saved->bytes, tensor.bytes);
  });
}

}  // namespace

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

void CheckpointManager::resume_from(const SafetensorsFile& checkpoint, const Ranks& ranks,
                                    Listener& listener) {
  const RunState saved = read_run_state(checkpoint);
  if (saved.data != state_->data) {
    refuse(
        "{} was made from other training or validation pairs; give the original files, or start "
        "again with --overwrite in place of --resume",
        checkpoint.path());
  }
  optimizer_->restore(checkpoint);
  *state_ = saved;
  const bool lost = writes_ && !has_its_model(checkpoint, listener);
  if (ranks.broadcast(lost ? 1 : 0) > 0 && saved.kept.step != saved.step) {
    state_->kept = state_->kept_on_schedule = {saved.step};
  }
  // The run may have been killed between writing its checkpoint and its model.
  if (state_->kept.step != saved.step || !writes_) return;
  record_outcome();
  write_model();
}

// Refuses to go on over a file that someone else put there.
bool CheckpointManager::has_its_model(const SafetensorsFile& checkpoint, Listener& listener) const {
  const bool kept_the_latest = state_->kept.step == state_->step;
  const auto give_up = [&](std::string_view cause) {
    listener.warn(
        fmt::format("{} {}; the checkpoint's weights take its place", files_.model, cause));
    return false;
  };
  if (!std::filesystem::exists(files_.model)) return !kept_the_latest && give_up("is gone");
  if (kept_the_latest && std::filesystem::exists(outdated_mark(files_))) return false;
  try {
    const SafetensorsFile file(files_.model);
    if (has_weights_of(checkpoint, file)) return kept_the_latest;
    if (is_earlier_model_of_run(read_model_outline(file))) return true;
  } catch (const InputError&) {
    if (was_written_by_regard(files_.model)) return give_up("is damaged");
  }
  if (files_.overwrite) return give_up("is not the model of this run");
  refuse(
      "{} is not the model of the run in {}; put that back, or move this one away and the "
      "checkpoint's weights will take its place",
      files_.model, checkpoint.path());
}

// By what it records: any mark of a sitting would keep one seed from giving one file.
bool CheckpointManager::is_earlier_model_of_run(const ModelFile& found) const {
  const Options& outcome = found.outcome;
  if (found.quantized || first_difference(found.all_settings(), model_->all_settings()) ||
      found.source->save() != model_->source->save() ||
      found.target->save() != model_->target->save() ||
      outcome.value("pairs") != std::to_string(pairs_)) {
    return false;
  }
  const bool is_of_kept_step = outcome.value("steps") == std::to_string(state_->kept.step);
  if (state_->kept.step == state_->step) return !is_of_kept_step;  // it is about to be replaced
  return is_of_kept_step && outcome.value("valid-loss") == recorded_loss(state_->kept.loss);
}

void CheckpointManager::write_model() const {
  save_model(files_.model, *model_);
  std::filesystem::remove(outdated_mark(files_));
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
  if (state_->kept.step == state_->step) write_model();
}

std::string CheckpointManager::save_for_resuming(const Limits& limits) {
  if (!files_.model.empty() || !writes_) return files_.model;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path();
  const std::filesystem::path folder = os::make_own_folder(temporary);
  if (folder.empty()) fail("cannot make a folder in {} to save the run in", temporary.string());
  files_.model = (folder / "model.regard").string();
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
  outcome.set("valid-loss", recorded_loss(validation.loss));
  if (!validation.metric.empty()) {
    outcome.set("valid-" + validation.metric, fmt::format("{:.2f}", validation.score));
  }
}

}  // namespace regard
