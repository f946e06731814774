#include "api/train_settings.h"

#include "base/config_file.h"
#include "base/fail.h"
#include "train/optimizer.h"

namespace regard {
namespace {

// --tokens stands for both sides, unless a side has its own flag or its own tokeniser.
void choose_tokens(TokenKind& kind, const std::string& side, const TrainSettings& settings) {
  const bool own_tokenizer = settings.stated.contains(side + "-tokenizer");
  if (!settings.stated.contains(side + "-tokens")) {
    kind = own_tokenizer ? TokenKind::subword : settings.tokens;
  } else if (own_tokenizer && kind != TokenKind::subword) {
    refuse("--{0}-tokenizer gives subwords, but --{0}-tokens asks for another kind; leave one out",
           side);
  }
}

// The flag --tokens also beats what a file says of one side.
Options flags_over_file(const Options& flags) {
  Options chosen = with_config(flags);
  for (const std::string side : {"source-tokens", "target-tokens"}) {
    if (flags.contains("tokens") && !flags.contains(side)) chosen.erase(side);
  }
  return chosen;
}

// A file such as `info` prints spells out every default, and those deserve no warning.
Options without_idle_defaults(Options chosen, const Options& flags,
                              const NetworkSettings& network) {
  const Options values = values_of(network);
  const Options defaults = values_of(NetworkSettings::defaults_for(network.architecture));
  for (const auto& [name, uses] : defaults.all()) {
    const bool is_default = values.contains(name) && values.all().at(name) == uses;
    if (is_default && !flags.contains(name)) chosen.erase(name);
  }
  return chosen;
}

void choose_limits(TrainSettings& settings) {
  Limits& limits = settings.limits;
  const bool other_limit = limits.max_steps > 0 || limits.max_time.seconds > 0;
  if (other_limit && !settings.stated.contains("epochs")) limits.epochs = 0;
  if (limits.epochs == 0 && !other_limit && (settings.valid.empty() || limits.patience == 0)) {
    refuse("with --epochs 0 this run would never end; add --max-steps, --max-time or --valid");
  }
  if (settings.recipe.schedule == Schedule::linear && settings.recipe.decay_steps == 0 &&
      limits.epochs == 0 && limits.max_steps == 0) {
    refuse(
        "--schedule linear needs to know the last update; add --epochs, --max-steps or "
        "--decay-steps");
  }
}

void choose_schedule(TrainSettings& settings) {
  Recipe& recipe = settings.recipe;
  if (recipe.learning_rate == 0) recipe.learning_rate = default_rate(recipe.optimizer);
  // Falling from the first step, the rate would be a tenth by the hundredth.
  if (recipe.schedule == Schedule::inverse_sqrt && !settings.stated.contains("warmup-steps")) {
    recipe.warmup_steps = 1000;
  }
  if (settings.network.attention == AttentionKind::local_p &&
      !settings.stated.contains("position-guide")) {
    recipe.position_guide = 1000;
  }
}

void warn_of_idle_flags(const TrainSettings& settings, const Options& flags, Listener& listener) {
  const auto needs = [&](const std::string& flag, bool met, std::string_view requirement) {
    if (flags.contains(flag) && !met) {
      listener.warn(fmt::format("--{} has no effect without {}", flag, requirement));
    }
  };
  const Schedule schedule = settings.recipe.schedule;
  for (const char* flag : {"valid-every", "valid-metric", "valid-tokenize", "patience"}) {
    needs(flag, !settings.valid.empty(), "--valid");
  }
  needs("schedule", schedule != Schedule::plateau || !settings.valid.empty(), "--valid");
  needs("position-guide", settings.network.attention == AttentionKind::local_p,
        "--attention local-p");
  needs("decay-from-epoch", schedule == Schedule::epoch_decay, "--schedule epoch-decay");
  needs("decay-steps", schedule == Schedule::linear, "--schedule linear");
  needs("decay-factor", schedule == Schedule::plateau || schedule == Schedule::epoch_decay,
        "--schedule plateau or epoch-decay");
}

void check_outputs(const TrainSettings& settings, const std::string& config) {
  std::vector<std::string> files{config, settings.source_tokenizer, settings.target_tokenizer};
  for (const auto* corpora : {&settings.train, &settings.valid}) {
    for (const auto& corpus : *corpora) files.insert(files.end(), corpus.begin(), corpus.end());
  }
  for (const std::string& output : {settings.files.model, settings.files.checkpoint()}) {
    check_not_among("--model", output, files);
    files.push_back(output);
  }
  check_not_among("--log", settings.files.log, files);
  if (settings.files.log == "-")
    refuse("--log takes a file; for standard output, name /dev/stdout");
}

}  // namespace

void DataSettings::declare(SettingList& list) {
  list.add("vocabulary-size", vocabulary_size, {1, 1'000'000},
           "Most tokens on each side; by default 8000 subwords, or all words or characters");
  list.add("min-count", min_count, {1, 1'000'000'000}, "Rarer words or characters are unknown");
  list.add("max-length", max_length, {1, kMostTokens},
           "Skip training pairs with more tokens than this on a side");
}

void TrainSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("train", train, "PAIRS",
           "Two line-aligned files, or one with a tab between source and target; may be repeated");
  list.add("valid", valid, "PAIRS", "Held-out pairs, which choose the model that is kept");
  files.declare(list);
  reading.declare(list);
  declare_preset(list, preset);

  list.group("Text");
  list.add("tokens", tokens, {"word", "char", "subword"},
           "Split at white space, into characters, or into learnt pieces");
  text.declare(list);
  list.add("source-tokenizer", source_tokenizer, "FILE", "A SentencePiece model for the source");
  list.add("target-tokenizer", target_tokenizer, "FILE", "A SentencePiece model for the target");
  data.declare(list);

  network.declare(list);
  recipe.declare(list);
  limits.declare(list);
  search.declare(list);
  machine.declare(list);
}

TrainSettings TrainSettings::resolve(const Options& flags, Listener& listener) {
  const Options chosen = flags_over_file(flags);
  Options stated = preset_options(read_settings<TrainSettings>(chosen).preset);
  // A preset's rate is for the preset's optimiser.
  if (chosen.contains("optimizer") && stated.contains("optimizer") &&
      read_settings<TrainSettings>(chosen).recipe.optimizer !=
          read_settings<TrainSettings>(stated).recipe.optimizer) {
    stated.erase("learning-rate");
  }
  stated.override_with(chosen);

  const Architecture architecture = read_settings<TrainSettings>(stated).network.architecture;
  TrainSettings settings = read_settings(
      stated,
      TrainSettings{.network = NetworkSettings::defaults_for(architecture), .stated = stated});
  require(!settings.train.empty(), "the training pairs", "--train SOURCE TARGET");
  require(!settings.files.model.empty(), "the model to write", "--model FILE");
  check_outputs(settings, config_path(flags));
  choose_tokens(settings.text.source_tokens, "source", settings);
  choose_tokens(settings.text.target_tokens, "target", settings);
  choose_limits(settings);
  choose_schedule(settings);
  const Options meant = without_idle_defaults(chosen, flags, settings.network);
  for (const std::string& warning : settings.network.reconcile(meant)) listener.warn(warning);
  warn_of_idle_flags(settings, flags, listener);
  return settings;
}

}  // namespace regard
