#include "train/checkpoints/checkpoint.h"

#include <charconv>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>

#include "base/fail.h"
#include "io/output_file.h"
#include "io/safetensors.h"

namespace regard {
namespace {

constexpr const char* kScheduledModel = "run.scheduled_model";

std::string numbered_prefix(const RunFiles& files) { return files.checkpoint() + '-'; }

std::filesystem::path folder_of(const RunFiles& files) {
  return std::filesystem::absolute(files.model).parent_path();
}

// Removes all but the latest `count` numbered checkpoints, and any that a kill left half written.
void prune(const RunFiles& files, int count) {
  const std::string hidden =
      '.' + std::filesystem::path(numbered_prefix(files)).filename().string();
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(files))) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(hidden) && name.ends_with(".partial")) std::filesystem::remove(entry);
  }
  for (const std::string& path : numbered_checkpoints(files)) {
    if (--count < 0) std::filesystem::remove(path);
  }
}

}  // namespace

std::vector<std::string> numbered_checkpoints(const RunFiles& files) {
  const std::string stem = std::filesystem::path(numbered_prefix(files)).filename().string();
  std::set<int, std::greater<>> steps;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(files), no_folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(stem) || !entry.is_regular_file()) continue;
    int step = 0;
    std::from_chars(name.data() + stem.size(), name.data() + name.size(), step);
    if (name == stem + std::to_string(step)) steps.insert(step);
  }
  std::vector<std::string> paths;
  paths.reserve(steps.size());
  for (const int step : steps) paths.push_back(numbered_prefix(files) + std::to_string(step));
  return paths;
}

void save_checkpoint(const RunFiles& files, const ModelFile& model, const Optimizer& optimizer,
                     const RunState& state, const Limits& limits) {
  Attachments attachments{optimizer.state(),
                          {{"run", values_of(state)}, {"limits", values_of(limits)}}};
  std::optional<SafetensorsFile> displaced;
  if (state.kept_off_schedule() && state.kept_on_schedule.validated() &&
      std::filesystem::exists(files.model)) {
    const std::string_view bytes = as_chars(displaced.emplace(files.model).bytes());
    attachments.tensors.push_back(stored_text(kScheduledModel, bytes));
  }
  // The numbered ones go first, since a resumed run repeats nothing that its checkpoint has passed.
  if (files.keep_checkpoints > 1) {
    save_model(numbered_prefix(files) + std::to_string(state.step), model, attachments);
    prune(files, files.keep_checkpoints);
  }
  save_model(files.checkpoint(), model, attachments);
}

std::filesystem::path outdated_mark(const RunFiles& files) {
  return folder_of(files) /
         fmt::format(".{}.outdated", std::filesystem::path(files.model).filename().string());
}

void remove_checkpoints(const RunFiles& files) {
  std::filesystem::remove(files.checkpoint());
  if (files.overwrite) prune(files, 0);
}

void restore_scheduled_model(const SafetensorsFile& checkpoint, const RunFiles& files) {
  const StoredTensor* saved = checkpoint.find(kScheduledModel);
  if (saved == nullptr) return;
  OutputFile model(files.model);
  model.write(as_chars(saved->bytes));
  model.commit();
}

RunState read_run_state(const SafetensorsFile& checkpoint) {
  const Options saved = read_section(checkpoint, "run");
  if (!saved.contains("step")) {
    refuse("{} is a model, not a checkpoint, so training cannot resume from it; move it away",
           checkpoint.path());
  }
  try {
    // --resume takes these as its own flags, so no path may hide among them.
    read_settings<TrainingRecord>(read_section(checkpoint, "training"));
    read_settings<Limits>(read_section(checkpoint, "limits"));
    return read_settings<RunState>(saved);
  } catch (const InputError& error) {
    refuse("{} is not a checkpoint that this Regard can use: {}", checkpoint.path(), error.what());
  }
}

}  // namespace regard
