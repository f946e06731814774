#include "pipeline/earlier_run.h"

#include <filesystem>

#include "autoconfig/reconcile.h"
#include "base/fail.h"
#include "io/file_kinds.h"
#include "io/output_file.h"
#include "pipeline/back_translation.h"
#include "train/checkpoints/checkpoint.h"
#include "train/training_log.h"

namespace regard {

void check_outputs(const TrainSettings& settings, const TrainingSources& sources) {
  std::vector<std::string> files = files_read(settings, sources);
  std::error_code absent;
  if (const std::string& model = settings.files.model;
      model == "-" || std::filesystem::is_other(model, absent)) {
    refuse(
        "a model cannot go to a pipe or a device, since its checkpoint goes beside it; give "
        "--model a file's name");
  }
  const std::pair<const char*, std::string> outputs[] = {{"--model", settings.files.model},
                                                         {"--model", settings.files.checkpoint()},
                                                         {"--log", settings.files.log},
                                                         {"--save-split", settings.save_split}};
  for (const auto& [flag, path] : outputs) {
    if (path == "-") refuse("{} takes a file; for standard output, name /dev/stdout", flag);
    check_not_among(flag, path, files);
    files.push_back(path);
  }
  if (!sources.monolingual.empty() && !settings.files.model.empty()) {
    const StageFiles stages(settings.files.model);
    for (const std::string& path : {stages.reverse, stages.reverse + ".checkpoint", stages.pairs})
      check_not_among("--model", path, files);
  }
  if (!settings.files.model.empty() &&
      (settings.files.overwrite || settings.files.keep_checkpoints > 1)) {
    for (const std::string& path : numbered_checkpoints(settings.files)) {
      check_not_among("--model", path, files);
    }
  }
  check_holds_no_model("--save-split", settings.save_split);
  if (const std::string ending = extension_of(settings.save_split);
      ending == ".csv" || ending == ".tmx" || is_named_like_workbook(settings.save_split)) {
    refuse("--save-split writes tab-separated text; end its name in .tsv, not {}", ending);
  }
}

OutdatedMark::OutdatedMark(const RunFiles& files) {
  if (!files.overwrite || !std::filesystem::exists(files.model) ||
      std::filesystem::exists(outdated_mark(files)))
    return;
  made_ = outdated_mark(files);
  removal_.emplace(made_.string());
  const AppendedFile empty(made_.string(), 0);
}

OutdatedMark::~OutdatedMark() {
  if (std::error_code ignored; !made_.empty()) std::filesystem::remove(made_, ignored);
}

bool resumes_an_overwrite(const RunFiles& files) {
  return files.resume && std::filesystem::exists(files.model) &&
         !std::filesystem::exists(files.checkpoint()) &&
         std::filesystem::exists(outdated_mark(files));
}

bool finished_without_checkpoint(const RunFiles& files) {
  return files.resume && !files.overwrite && std::filesystem::exists(files.model) &&
         !std::filesystem::exists(files.checkpoint());
}

std::optional<SafetensorsFile> open_checkpoint(const RunFiles& files) {
  if (holds_other_than_a_log(files.log)) {
    refuse("--log would write over {}, which is not a training log; choose another name",
           files.log);
  }
  if (files.model.empty() && files.resume) refuse("name the run to carry on with --model FILE");
  if (files.model.empty()) return std::nullopt;
  const bool has_checkpoint = std::filesystem::exists(files.checkpoint());
  if (files.resume && has_checkpoint) {
    SafetensorsFile checkpoint(files.checkpoint());
    read_run_state(checkpoint);  // refuses one whose settings cannot be trusted
    return checkpoint;
  }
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

void inherit_run(const SafetensorsFile& file, TrainSpec& spec) {
  Options saved = read_model_outline(file).all_settings();
  const auto complete = [](Options& options) {
    for (const auto& [name, unused] : kRecordedIfUsed) {
      if (!options.contains(name)) options.set(name, unused);
    }
  };
  complete(saved);
  spec.apply(saved, Origin::model);
  const Limits& limits = spec->limits;
  const Origin ending = std::max(
      {spec.origin(limits.epochs), spec.origin(limits.max_steps), spec.origin(limits.max_time)});
  if (ending < Origin::preset) spec.apply(read_section(file, "limits"), Origin::model);

  TrainSpec asked = spec;
  reconcile(asked);
  Options now = ModelFile{.settings = asked->network,
                          .text = asked->text,
                          .search = asked->search,
                          .training = asked->training_record()}
                    .all_settings();
  name_both_sides(saved, now);
  complete(now);
  if (const auto name = first_difference(saved, now)) {
    refuse(
        "{} was made with --{} '{}', and this command has '{}'; repeat the original command, or "
        "start again with --overwrite in place of --resume",
        file.path(), *name, saved.value(*name), now.value(*name));
  }
}

}  // namespace regard
