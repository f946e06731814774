#include "pipeline/back_translation.h"

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "pipeline/made_up_pairs.h"
#include "pipeline/train.h"
#include "train/checkpoints/checkpoint.h"

namespace regard {
namespace {

// Of --max-time.
constexpr double kReverseShare = 0.25;
constexpr double kTranslatingShare = 0.04;

// The reverse model's messages would pass for those of the user's model.
class StageListener final : public Listener {
 public:
  explicit StageListener(Listener& listener) : listener_(&listener) {}

  void progress(const Progress& now) override {
    if (!now.unit.empty()) return;
    Progress labelled = now;
    labelled.unit = "updates of the reverse model";
    listener_->progress(labelled);
  }
  bool stop_requested() override { return listener_->stop_requested(); }

 private:
  Listener* listener_;
};

// The other way round, in memory.
class ReversedPairs {
 public:
  std::vector<PairSource> of(const TextCorpus& pairs) {
    std::vector<PairSource> sources;
    for (size_t first = 0, end = 0; first < pairs.size(); first = end) {
      std::vector<TrainingPair>& part = parts_.emplace_back();
      for (; end < pairs.size() && pairs.part_of(end) == pairs.part_of(first); ++end)
        part.push_back({std::string(pairs.target(end)), std::string(pairs.source(end))});
      sources.emplace_back(pairs.name(), part).label = {pairs.label(first).languages.reversed(),
                                                        pairs.label(first).weight};
    }
    return sources;
  }

 private:
  std::deque<std::vector<TrainingPair>> parts_;
};

}  // namespace

double plan_back_translation(TrainingData& data, const TrainSettings& settings, Power power,
                             Messages& messages) {
  constexpr double kMostForEachPair = 20;
  constexpr double kOperationsForByte = 15e6;  // of a target, over a few epochs of a usual network
  constexpr double kShare = 1 - kReverseShare - kTranslatingShare;
  TextCorpus& text = data.monolingual;
  const auto pairs = static_cast<double>(data.train.size()),
             lines = static_cast<double>(text.size());
  double most = kMostForEachPair * pairs;
  const double seconds = settings.limits.max_time.seconds;
  if (seconds > 0) {
    double bytes = 0;
    for (size_t i = 0; i < text.size(); ++i) bytes += static_cast<double>(text.target(i).size());
    most = std::clamp(lines * kShare * seconds * power.speed / (kOperationsForByte * bytes), pairs,
                      most);
  }
  if (most < lines) {
    text = text.sample(static_cast<size_t>(most));
    messages.notes.push_back(
        fmt::format("Of the plain text, {} sentences are taken, since {}", text.size(),
                    most < kMostForEachPair * pairs ? "the time allows no more"
                                                    : "more would swamp the pairs"));
  }
  return seconds > 0 ? kShare : 1;
}

BackTranslation::BackTranslation(Options given, const TrainSettings& settings, const Ranks& ranks,
                                 Listener& listener)
    : given_(std::move(given)), settings_(&settings), ranks_(&ranks), listener_(&listener) {
  if (settings.files.model.empty() && ranks.size() > 1)
    refuse("with --monolingual the ranks share files; name the model with --model FILE");
}

// What the user has said of the network, its training and the limits holds for this one too.
TrainSpec BackTranslation::reverse_settings(const TrainingData& data) const {
  const Options others = without<NetworkSettings>(without<TrainingRecord>(given_));
  Options options;
  for (const auto& [name, uses] : given_.all()) {
    const bool is_of_side =
        is_listed(" source-tokens target-tokens source-tokenizer target-tokenizer ", name);
    const std::string reversed = !is_of_side                   ? name
                                 : name.starts_with("source-") ? "target" + name.substr(6)
                                 : name.starts_with("target-") ? "source" + name.substr(6)
                                                               : name;
    if (others.contains(name) && !is_of_side &&
        !is_listed(" preset tokens protect epochs max-steps ", name))
      continue;
    for (const Options::Words& words : uses) options.add(reversed, words);
  }
  for (const char* name : {"hold-out", "valid-metric", "valid-tokenize"}) options.erase(name);
  options.set("members", "1").set("tune-search", "false");
  options.set("source-language", settings_->text.target_language)
      .set("target-language", settings_->text.source_language);
  if (!data.valid) options.set("hold-out", "0");
  if (const double seconds = settings_->limits.max_time.seconds; seconds > 0)
    options.set("max-time", fmt::format("{}", kReverseShare * seconds));
  TrainSpec spec;
  spec.apply(options, Origin::file);
  return spec;
}

TrainingResult BackTranslation::train_reverse(const TrainingData& data) {
  const RunFiles& files = settings_->files;
  TrainSpec spec = reverse_settings(data);
  spec->machine = settings_->machine;
  spec->files = {.model = files.model.empty() ? "" : StageFiles(files.model).reverse,
                 .overwrite = files.overwrite,
                 .resume = files.resume,
                 .save_every = files.save_every};
  if (files.resume && std::filesystem::exists(spec->files.checkpoint()))
    earlier_seconds_ = read_run_state(SafetensorsFile(spec->files.checkpoint())).seconds;
  ReversedPairs reversed;
  StageListener listener(*listener_);
  try {
    return train_stage(spec,
                       {reversed.of(data.train), reversed.of(data.valid.value_or(TextCorpus()))},
                       *ranks_, listener);
  } catch (const Stopped& stopped) {
    if (files.model.empty()) {
      for (const std::string ending : {"", ".checkpoint"})
        std::filesystem::rename(stopped.model + ending, StageFiles(stopped.model).reverse + ending);
    }
    throw Stopped(
        "stopped while training the reverse model, and saved; add --resume to the same command to "
        "carry on",
        files.model.empty() ? stopped.model : files.model);
  }
}

// Greedily, since the time is better spent on training.
void BackTranslation::translate_back(const Session& reverse, const TextCorpus& plain) {
  constexpr size_t kTogether = 1024;
  const TaskProgress progress(*listener_, "sentences");
  for (size_t first = 0, end = 0; first < plain.size(); first = end) {
    if (listener_->stop_requested()) {
      if (settings_->files.model.empty()) fail("stopped before training began");
      throw Stopped("stopped while translating back; add --resume to the same command to carry on",
                    settings_->files.model);
    }
    std::vector<Input> inputs;
    for (; end < std::min(plain.size(), first + kTogether) &&
           plain.part_of(end) == plain.part_of(first);
         ++end)
      inputs.push_back({plain.target(end)});
    const Session session = reverse.between(plain.label(first).languages.reversed());
    SearchSettings search{session.model().search};
    search.model.beam_size = 1;
    search.batch_size = settings_->machine.device == DeviceKind::cpu ? 64 : 0;
    for (const Translation& found : session.translate(inputs, search))
      sources_.append(is_sound(found.value) ? found.value.hypotheses.front().text : "") += '\n';
    progress.report(static_cast<int64_t>(end), std::ssize(plain));
  }
}

void BackTranslation::make(const TrainingData& data) {
  const Clock::time_point began = Clock::now();
  listener_->note("Stage 1 of 3: training a model of the other direction...");
  const TrainingResult trained = train_reverse(data);
  if (!ranks_->leads()) return;
  const Session reverse(open_result(trained), settings_->machine);
  const std::string metric = reverse.model().training.value("valid-metric");
  const std::string score = reverse.model().outcome.value("valid-" + metric);
  listener_->note(fmt::format(
      "Stage 2 of 3: translating {} back{}...", counted(data.monolingual.size(), "sentence"),
      score.empty() ? "" : fmt::format(", with a model whose validation {} is {}", metric, score)));
  translate_back(reverse, data.monolingual);
  seconds_ = earlier_seconds_ + seconds_since(began);
  if (trained.path.empty()) return;
  save_beside(settings_->files.model);
  remove_reverse_model();
}

void BackTranslation::remove_reverse_model() const {
  for (const std::string ending : {"", ".checkpoint"}) {
    const std::string path = StageFiles(settings_->files.model).reverse + ending;
    if (was_written_by_regard(path)) std::filesystem::remove(path);
  }
}

void BackTranslation::save_beside(const std::string& model) const {
  write_safetensors(
      StageFiles(model).pairs, std::array{stored_text("sources", sources_)},
      {{"text", text_key_}, {"settings", settings_key_}, {"seconds", fmt::format("{}", seconds_)}});
}

// A resumed run may have other limits, and keeps the pairs that it began with.
bool BackTranslation::load(const TextCorpus& plain, bool is_resumed) {
  const std::string path = StageFiles(settings_->files.model).pairs;
  if (settings_->files.model.empty() || !std::filesystem::exists(path)) return false;
  if (settings_->files.overwrite && !is_resumed && !was_written_by_regard(path)) return false;
  const SafetensorsFile file(path);
  std::map<std::string, std::string> about = file.metadata();
  const StoredTensor* found = file.find("sources");
  if (found == nullptr || about["text"] != text_key_ ||
      (!is_resumed && about["settings"] != settings_key_))
    return false;
  const std::string_view sources = as_chars(found->bytes);
  if (std::ranges::count(sources, '\n') != std::ssize(plain) || !is_valid_utf8(sources))
    return false;
  sources_ = sources;
  seconds_ = earlier_seconds_ = std::clamp(as_real(about["seconds"]).value_or(0), 0.0, 1e9);
  return true;
}

void BackTranslation::add_to(PreparedRun& run) {
  TrainingData& data = run.data;
  const TextCorpus& plain = data.monolingual;
  text_key_ = key_of({&data.train, data.valid ? &*data.valid : nullptr, &plain});
  settings_key_ = as_flags(reverse_settings(data).given());
  if (!load(plain, run.is_resumed)) {
    if (run.is_resumed) {
      refuse(
          "{} is gone, or was made from other text; give the original files, or start again with "
          "--overwrite in place of --resume",
          StageFiles(settings_->files.model).pairs);
    }
    std::exchange(run.messages, {}).send_to(*listener_);
    ranks_->wait_for_all();
    make(data);
    ranks_->wait_for_all();
    if (!ranks_->leads() && !load(plain, false))
      refuse("the ranks do not share a disk; give --model a file on one that they do");
    listener_->note("Stage 3 of 3: training on the pairs and the back-translations...");
  } else if (settings_->files.resume && !run.is_resumed && ranks_->leads()) {
    remove_reverse_model();  // if the run was killed just before it would have
  }
  std::string_view rest = sources_;
  size_t failures = 0;
  for (size_t i = 0; i < plain.size(); ++i) {
    const std::string_view source = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(source.size() + 1);
    if (i == 0 || plain.part_of(i) != plain.part_of(i - 1)) data.train.begin_part(plain.label(i));
    if (source.empty()) {
      ++failures;
    } else {
      data.train.push_back(source, plain.target(i));
    }
  }
  run.messages.notes.push_back(fmt::format("Made up:  sources for {} of {} sentences of plain text",
                                           plain.size() - failures, plain.size()));
  data.monolingual = {};
}

}  // namespace regard
