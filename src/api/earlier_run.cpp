#include "api/earlier_run.h"

#include <filesystem>

#include "base/fail.h"
#include "train/checkpoint.h"
#include "train/training_log.h"

namespace regard {

bool finished_without_checkpoint(const TrainSettings& settings) {
  const RunFiles& files = settings.files;
  if (!files.resume || files.overwrite || !std::filesystem::exists(files.model) ||
      std::filesystem::exists(files.checkpoint())) {
    return false;
  }
  resumed_model(settings, SafetensorsFile(files.model));
  return true;
}

std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files) {
  if (!files.overwrite && holds_other_than_a_log(files.log)) {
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
  return std::nullopt;
}

Model resumed_model(const TrainSettings& settings, const SafetensorsFile& file) {
  Model model = read_model(file);
  check_same(values_of(model.settings), values_of(settings.network), file.path());
  check_same(values_of(model.text), values_of(settings.text), file.path());
  check_same(model.training, settings.training_record(), file.path());
  return model;
}

void check_same(const Options& saved, const Options& now, const std::string& path) {
  const auto value = [](const Options& options, const std::string& name) {
    return options.contains(name) ? options.all().at(name).front().front() : "";
  };
  for (const Options* options : {&saved, &now}) {
    for (const auto& [name, uses] : options->all()) {
      if (value(saved, name) == value(now, name)) continue;
      refuse(
          "{} was made with --{} '{}', and this command has '{}'; repeat the original command, or "
          "start again with --overwrite in place of --resume",
          path, name, value(saved, name), value(now, name));
    }
  }
}

}  // namespace regard
