#include "api/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/earlier_run.h"
#include "api/first_look.h"
#include "api/new_model.h"
#include "api/summary.h"
#include "api/training_pictures.h"
#include "api/training_text.h"
#include "base/fail.h"
#include "base/platform.h"
#include "train/budget.h"
#include "train/choices.h"
#include "train/trainer.h"

namespace regard {
namespace {

constexpr size_t kManyPairs = 10'000;  // from here on, learning subwords is a wait

// What the user states beats what a resumed run or a base model has `settled`, and that beats what
// is chosen from the data. A preset leaves nothing to choose.
TrainSettings settle(const TrainRequest& request, const Options& settled, const Backend& backend,
                     TrainingText& text) {
  const TrainSettings asked = request.unchecked(settled);
  const Options stated = Options(settled).override_with(request.stated());
  std::vector<Choice> choices;
  if (asked.captions.pictures.is_given()) {
    choices = choose_caption_settings(text, stated);
  } else if (asked.preset == Preset::none) {
    choices = choose_settings(
        text.train, text.valid ? &*text.valid : nullptr,
        {.stated = stated,
         .fine_tuning = !asked.fine_tune.empty(),
         .speed = backend.device ? kGpuSpeed
                                 : processor_speed(asked.machine.thread_count(), backend.bf16)});
  }
  Options rest = settled;
  for (const Choice& choice : choices) {
    rest.override_with(choice.settings);
    text.notes.push_back((&choice == &choices.front() ? "Chosen:   " : "          ") +
                         choice.describe());
  }
  return request.settings(rest);
}

// Unless told otherwise, search must be able to read and write whatever was trained on.
ModelSearch fit_search(const TrainSettings& settings, const Options& stated, const Corpus& corpus) {
  ModelSearch search = settings.search;
  size_t longest = settings.network.is_local() ? kMostLocalTokens : 0;
  double ratio = 0;
  for (size_t i = 0; i < corpus.size(); ++i) {
    const auto source = static_cast<double>(corpus.source[i].size());
    const auto target = static_cast<double>(corpus.target[i].size());
    longest = std::max(longest, corpus.source[i].size());
    ratio = std::max(ratio, std::ceil((target + 1 - search.max_length_margin) / source));
  }
  if (!stated.contains("max-input-length")) {
    search.max_input_length = std::max(search.max_input_length, static_cast<int>(longest));
  }
  if (!stated.contains("max-length-ratio")) {
    search.max_length_ratio = std::clamp(ratio, search.max_length_ratio, 1000.0);
  }
  return search;
}

// All that a run needs before its first update. Its notes are held back until then, so that a
// refusal is the only message.
struct Preparation {
  TrainingText text;
  TrainSettings settings;
  Model model;
  EncodedCorpus encoded;
  std::optional<TrainingPictures> pictures;
  Clock::duration extraction{};  // which --max-time leaves out
};

Preparation prepare(const TrainRequest& request, const std::optional<SafetensorsFile>& checkpoint,
                    const Backend& backend, Listener& listener) {
  std::optional<Model> base;
  Options settled;
  if (checkpoint) {
    settled =
        settings_of_run(request, *checkpoint).override_with(limits_of_run(request, *checkpoint));
  } else if (const std::string path = request.stated().value("fine-tune"); !path.empty()) {
    settled = inherited_settings(request, base.emplace(read_model(SafetensorsFile(path))), path);
  }
  TrainingText text(request.unchecked(settled), base ? &*base : nullptr);
  std::optional<Model> resumed;
  if (checkpoint) resumed = read_model(*checkpoint);
  std::optional<TrainingPictures> pictures;
  const Clock::time_point before = Clock::now();
  if (request.unchecked(settled).captions.pictures.is_given()) {
    pictures.emplace(request.settings(settled), text,
                     resumed ? &*resumed
                     : base  ? &*base
                             : nullptr,
                     listener);
    if (request.stated().contains("feature-size") &&
        request.settings(settled).network.feature_size != pictures->depth) {
      refuse("these pictures have {} features at each place; leave out --feature-size",
             pictures->depth);
    }
    settled.override_with(
        {{"feature-size", std::to_string(pictures->depth)}, {"source-tokens", "word"}});
  }
  const Clock::duration extraction = Clock::now() - before;
  const TrainSettings settings = settle(request, settled, backend, text);
  text.split(settings);
  if (!checkpoint && text.train.size() >= kManyPairs && settings.text.has_subwords()) {
    listener.note(fmt::format("Learning subwords from {} pairs...", text.train.size()));
  }
  Model model = resumed ? *std::move(resumed)
                        : new_model(settings, text.train, base ? &*base : nullptr, text.notes);
  if (pictures) model.image_encoder = std::move(pictures->encoder);
  EncodedCorpus encoded = encode_corpus(
      text.train, model.codec(pictures ? &pictures->grids : nullptr), settings.data.max_length);
  if (text.train.has_links()) encode_links(encoded, text.train, model.codec(), settings.units);
  if (!checkpoint) {
    model.search = values_of(fit_search(settings, request.stated(), encoded.corpus));
    // A list from the new pairs alone would hide what the base model knows.
    if (!pictures && (!base || !base->shortlist.empty())) {
      model.shortlist = learn_shortlist(encoded.corpus, model.source->size(), model.target->size(),
                                        base ? base->shortlist : Shortlist{});
    }
    if (model.shortlist.empty() && request.stated().value("shortlist") == "true") {
      text.warnings.emplace_back("--shortlist has no effect, since no list suits these pairs");
    }
  }
  if (!encoded.skipped.empty())
    text.warnings.push_back("skipped training pairs: " + encoded.skipped);
  return {std::move(text),     settings,  std::move(model), std::move(encoded),
          std::move(pictures), extraction};
}

void announce(const Preparation& run, const Backend& backend, Listener& listener) {
  for (const std::string& note : run.text.notes) listener.note(note);
  for (const std::string& warning : run.text.warnings) listener.warn(warning);
  const std::optional<TextCorpus>& valid = run.text.valid;
  listener.note(fmt::format("Pairs:    {} for training, {}{} for validation",
                            run.encoded.corpus.size(),
                            valid ? std::to_string(valid->size()) : "none",
                            run.settings.data.hold_out > 0 ? " held out" : ""));
  for (const std::string& line : summarize(run.model)) listener.note(line);
  listener.note("Machine:  " + backend.description);
}

}  // namespace

std::vector<OptionInfo> train_options() {
  std::vector<OptionInfo> options = describe_settings<TrainSettings>();
  for (OptionInfo& option : options) {
    if (is_chosen_from_data(option.name)) option.default_value = "from the data";
  }
  return options;
}

void run_train(const Options& options, Listener& listener) {
  const Clock::time_point began = Clock::now();
  const TrainRequest request(options);
  const auto asked = read_settings<TrainSettings>(request.stated());
  const RunFiles& files = asked.files;
  Backend backend = asked.machine.make_backend();
  const FileLock lock(files.model);
  std::optional<FileLock> log_lock;
  if (!files.log.empty()) log_lock.emplace(files.log);
  if (finished_without_checkpoint(request, files)) {
    return listener.note(fmt::format(
        "{} exists and its checkpoint is gone, so its run counts as finished. To train it again, "
        "use --overwrite.",
        files.model));
  }
  std::optional<SafetensorsFile> checkpoint = open_checkpoint(files);
  TextCorpus samples;
  Grids grids;
  {
    Preparation run = prepare(request, checkpoint, backend, listener);
    const std::optional<TextCorpus>& valid = run.text.valid;
    samples = pick_samples(valid ? *valid : run.text.train);
    std::exchange(run.text.train, {});  // assigning alone would keep the text's memory
    release_free_memory();
    Trainer trainer(backend, run.model, run.encoded.corpus, valid ? &*valid : nullptr,
                    {run.settings.recipe, run.settings.limits, files, began + run.extraction,
                     run.pictures ? &run.pictures->grids : nullptr},
                    listener);
    if (checkpoint) trainer.resume_from(*checkpoint);
    checkpoint.reset();
    run.text.save_split(run.settings);
    for (const std::string& warning : request.warnings(run.settings)) listener.warn(warning);
    announce(run, backend, listener);
    trainer.run();
    if (run.pictures) grids = std::move(run.pictures->grids);
  }
  for (const std::string& line : first_look(backend, files.model, samples, grids))
    listener.note(line);
  report_profile(backend, listener);
}

}  // namespace regard
