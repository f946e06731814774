#include "pipeline/train_request.h"

#include <filesystem>

#include "base/fail.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "io/overwriting.h"
#include "settings/config_file.h"
#include "train/checkpoints/checkpoint.h"
#include "train/optimizer.h"
#include "train/schedule/step_plan.h"

namespace regard {
namespace {

// The flag --tokens also beats what a file says of one side.
Options flags_over_file(const Options& flags) {
  Options chosen = with_config(flags);
  for (const std::string side : {"source-tokens", "target-tokens"}) {
    if (flags.contains("tokens") && !flags.contains(side)) chosen.erase(side);
  }
  return chosen;
}

Options over_preset(const Options& chosen) {
  const auto settings = read_settings<TrainSettings>(chosen);
  Options stated = preset_options(settings.preset);
  if (settings.captions.pictures.is_given() && settings.preset == Preset::none) {
    stated = preset_options(Preset::show_attend_tell);
    if (!settings.fine_tune.empty()) {
      for (const Options shape = part_for<NetworkSettings>(stated);
           const auto& [name, uses] : shape.all())
        stated.erase(name);
    }
  }
  // The penalty is the paper's for soft attention alone.
  if (settings.network.attention == AttentionKind::hard) stated.erase("doubly-stochastic");
  // A preset's rate is for the preset's optimiser.
  if (chosen.contains("optimizer") && stated.contains("optimizer") &&
      settings.hyper.optimizer != read_settings<TrainSettings>(stated).hyper.optimizer) {
    stated.erase("learning-rate");
  }
  return stated.override_with(chosen);
}

// --tokens stands for both sides, unless a side has its own flag or its own tokeniser.
void state_tokens(Options& stated, const std::string& side, TokenKind kind) {
  const std::string flag = side + "-tokens";
  if (!stated.contains(side + "-tokenizer")) {
    if (!stated.contains(flag) && stated.contains("tokens"))
      stated.set(flag, stated.value("tokens"));
  } else if (!stated.contains(flag) || kind == TokenKind::subword) {
    stated.set(flag, "subword");
  } else {
    refuse("--{0}-tokenizer gives subwords, but --{0}-tokens asks for another kind; leave one out",
           side);
  }
}

// A file such as `info` prints spells out every default, and those deserve no warning.
Options without_idle_defaults(Options chosen, const Options& flags,
                              const NetworkSettings& network) {
  const Options values = values_of(network);
  const Options defaults = values_of(NetworkSettings::defaults_for(network.architecture));
  for (const auto& [name, uses] : defaults.all()) {
    if (values.value(name) == defaults.value(name) && !flags.contains(name)) chosen.erase(name);
  }
  return chosen;
}

void complete_limits(TrainSettings& settings, const Options& given) {
  Limits& limits = settings.limits;
  const bool timed = limits.max_time.seconds > 0 || !StepPlan(limits.step_plan).text().empty();
  const bool other_limit = limits.max_steps > 0 || timed;
  if (other_limit && !given.contains("epochs")) limits.epochs = 0;
  if (limits.epochs > 0 || other_limit) return;
  if (!settings.validates() || limits.patience == 0) {
    refuse("with --epochs 0 this run would never end; add --max-steps, --max-time or --valid");
  }
  if (settings.hyper.schedule == Schedule::linear && settings.hyper.decay_steps == 0) {
    refuse(
        "--schedule linear needs to know the last update; add --epochs, --max-steps, --max-time or "
        "--decay-steps");
  }
}

void complete_hyperparameters(TrainSettings& settings, const Options& given) {
  Hyperparameters& hyper = settings.hyper;
  if (hyper.learning_rate == 0) hyper.learning_rate = default_rate(hyper.optimizer);
  // Falling from the first step, the rate would be a tenth by the hundredth.
  if (hyper.schedule == Schedule::inverse_sqrt && !given.contains("warmup-steps")) {
    hyper.warmup_steps = 1000;
  }
}

void check_outputs(const TrainSettings& settings, const std::string& config) {
  std::vector<std::string> files{config,
                                 settings.source_tokenizer,
                                 settings.target_tokenizer,
                                 settings.fine_tune,
                                 settings.captions.encoder,
                                 settings.captions.pictures.features,
                                 settings.captions.train_list,
                                 settings.captions.valid_list};
  for (const auto* corpora : {&settings.train, &settings.valid}) {
    for (const auto& corpus : *corpora) files.insert(files.end(), corpus.begin(), corpus.end());
  }
  files.insert(files.end(), settings.guides.paths.begin(), settings.guides.paths.end());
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
  if (settings.files.overwrite || settings.files.keep_checkpoints > 1) {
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

}  // namespace

TrainRequest::TrainRequest(const Options& flags)
    : flags_(flags), chosen_(flags_over_file(flags)), stated_(over_preset(chosen_)) {
  const auto asked = read_settings<TrainSettings>(stated_);
  require(!asked.train.empty(), "the training pairs", "--train FILE");
  require(!asked.files.model.empty(), "the model to write", "--model FILE");
  check_outputs(asked, config_path(flags));
  asked.captions.pictures.check();
  if (const size_t files = asked.guides.paths.size(); files > 0 && files != asked.train.size()) {
    refuse("--guided-alignment has {} for {} of --train; give it one for each, in their order",
           counted(files, "file"), counted(asked.train.size(), "use"));
  }
  if (!asked.captions.pictures.is_given()) {
    state_tokens(stated_, "source", asked.text.source_tokens);
  } else if (stated_.value("source-tokens") != "word" &&
             (stated_.contains("source-tokens") || stated_.contains("source-tokenizer"))) {
    refuse("a picture has no tokens; leave out --source-tokens and --source-tokenizer");
  }
  state_tokens(stated_, "target", asked.text.target_tokens);
}

TrainSettings TrainRequest::unchecked(const Options& rest) const {
  const Options given = Options(rest).override_with(stated_);
  const Architecture architecture = read_settings<TrainSettings>(given).network.architecture;
  TrainSettings settings =
      read_settings(given, TrainSettings{.network = NetworkSettings::defaults_for(architecture)});
  settings.reading.table.source_language = settings.text.source_language;
  settings.reading.table.target_language = settings.text.target_language;
  if (!settings.valid.empty()) settings.data.hold_out = 0;
  return settings;
}

TrainSettings TrainRequest::settings(const Options& rest) const {
  const Options given = Options(rest).override_with(stated_);
  TrainSettings settings = unchecked(rest);
  complete_limits(settings, given);
  complete_hyperparameters(settings, given);
  settings.network.reconcile(without_idle_defaults(chosen_, flags_, settings.network));
  if (settings.network.is_image_model() != settings.captions.pictures.is_given()) {
    refuse("{}",
           settings.network.is_image_model()
               ? "this model reads pictures; say where they are with --images FOLDER"
               : "this model reads text; for pictures, use --preset show-attend-tell or no preset");
  }
  if (settings.network.is_image_model() && !settings.guides.paths.empty()) {
    refuse("--guided-alignment links words to words; leave it out for pictures");
  }
  if (!settings.network.is_image_model() && settings.hyper.attention_losses.doubly_stochastic > 0) {
    refuse("--doubly-stochastic is for pictures; leave it out");
  }
  if (!settings.guides.paths.empty() && !settings.network.attends()) {
    refuse("--guided-alignment needs attention to guide, and this network has none");
  }
  return settings;
}

std::vector<std::string> TrainRequest::warnings(const TrainSettings& settings) const {
  const NetworkSettings& network = settings.network;
  std::vector<std::string> warnings = network.idle(without_idle_defaults(chosen_, flags_, network));
  for (const char* flag : {"batch-size", "sort-batches"}) {
    if (settings.hyper.batch_tokens == 0 || !flags_.contains(flag)) continue;
    warnings.push_back(fmt::format("--{} has no effect with --batch-tokens", flag));
  }
  if (!settings.valid.empty() && flags_.contains("hold-out") && flags_.value("hold-out") != "0") {
    warnings.emplace_back("--hold-out has no effect with --valid");
  }
  if (network.copy && network.is_local()) {
    warnings.emplace_back(
        "--copy looks at the whole source for each token, so time is not linear in length as it is "
        "for local attention alone");
  }
  const bool guided = !settings.guides.paths.empty();
  if (guided && settings.hyper.noise.splitting > 0) {
    warnings.emplace_back("a pair that --subword-dropout splits anew is not guided in that update");
  }
  IdleFlags idle(flags_, std::move(warnings));
  for (const char* flag :
       {"guided-alignment-weight", "links-from", "source-units", "target-units"}) {
    idle.needs(flag, guided, "--guided-alignment");
  }
  const Schedule schedule = settings.hyper.schedule;
  for (const char* flag : {"keep", "valid-every", "valid-metric", "valid-tokenize"}) {
    idle.needs(flag, settings.validates(), "--valid");
  }
  idle.needs("patience", settings.validates() || settings.limits.patience == 0, "--valid");
  idle.needs("schedule", schedule != Schedule::plateau || settings.validates(), "--valid");
  idle.needs("position-guide", network.attention == AttentionKind::local_p, "--attention local-p");
  for (const char* flag :
       {"image-encoder", "feature-cache", "train-list", "valid-list", "plain-captions"}) {
    idle.needs(flag, network.is_image_model(), "--images");
  }
  for (const char* flag : {"reward-weight", "entropy-weight", "look"}) {
    idle.needs(flag, network.attention == AttentionKind::hard, "--attention hard");
  }
  idle.needs("hide-copies", network.copy, "--copy");
  for (const char* flag : {"subwords", "subword-dropout"})
    idle.needs(flag, settings.text.has_subwords(), "--tokens subword");
  idle.needs("decay-from-epoch", schedule == Schedule::epoch_decay, "--schedule epoch-decay");
  idle.needs("decay-steps", schedule == Schedule::linear, "--schedule linear");
  idle.needs("decay-factor", schedule == Schedule::plateau || schedule == Schedule::epoch_decay,
             "--schedule plateau or epoch-decay");
  return idle.warnings();
}

}  // namespace regard
