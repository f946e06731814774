#include "pipeline/earlier_run.h"

#include <filesystem>

#include "base/fail.h"
#include "train/checkpoints/checkpoint.h"
#include "train/training_log.h"

namespace regard {

bool finished_without_checkpoint(const TrainRequest& request, const RunFiles& files) {
  if (!files.resume || files.overwrite || !std::filesystem::exists(files.model) ||
      std::filesystem::exists(files.checkpoint())) {
    return false;
  }
  settings_of_run(request, SafetensorsFile(files.model));
  return true;
}

std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files) {
  if (holds_other_than_a_log(files.log)) {
    refuse("--log would write over {}, which is not a training log; choose another name",
           files.log);
  }
  const bool has_checkpoint = std::filesystem::exists(files.checkpoint());
  if (files.resume && has_checkpoint) return SafetensorsFile(files.checkpoint());
  if (files.overwrite) return std::nullopt;
  if (std::filesystem::exists(files.model)) {
    refuse(
        "{} exists already; add --overwrite to replace it, --resume to carry on training it, or "
        "choose another --model",
        files.model);
  }
  if (has_checkpoint && !read_run_state(SafetensorsFile(files.checkpoint())).finished) {
    refuse("{} holds an unfinished run; add --resume to carry it on, or --overwrite to start again",
           files.checkpoint());
  }
  // With --resume they are this run's own, which was killed before it wrote MODEL.checkpoint.
  if (const std::vector<std::string> earlier = numbered_checkpoints(files);
      !earlier.empty() && files.keep_checkpoints > 1 && !files.resume) {
    refuse(
        "{} is left from an earlier run; add --overwrite to remove its checkpoints, or choose "
        "another --model",
        earlier.front());
  }
  return std::nullopt;
}

Options settings_of_run(const TrainRequest& request, const SafetensorsFile& file) {
  const Options saved = read_model_outline(file).all_settings();
  const TrainSettings asked = request.settings(saved);
  const Options now = ModelFile{.settings = asked.network,
                                .text = asked.text,
                                .search = values_of(asked.search),
                                .training = asked.training_record()}
                          .all_settings();
  for (const auto& [name, uses] : now.all()) {
    if (saved.value(name) == now.value(name)) continue;
    refuse(
        "{} was made with --{} '{}', and this command has '{}'; repeat the original command, or "
        "start again with --overwrite in place of --resume",
        file.path(), name, saved.value(name), now.value(name));
  }
  return saved;
}

Options limits_of_run(const TrainRequest& request, const SafetensorsFile& checkpoint) {
  for (const char* limit : {"epochs", "max-steps", "max-time"}) {
    if (request.stated().contains(limit)) return {};
  }
  return read_section(checkpoint, "limits");
}

}  // namespace regard
