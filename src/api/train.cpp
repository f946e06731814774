#include "api/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/earlier_run.h"
#include "api/summary.h"
#include "api/train_settings.h"
#include "base/fail.h"
#include "base/platform.h"
#include "train/trainer.h"

namespace regard {
namespace {

constexpr size_t kManyPairs = 10'000;  // from here on, learning subwords is a wait

bool looks_like_two_tables(const TextCorpus& text) {
  const auto has_tab = [](std::string_view side) { return side.find('\t') != side.npos; };
  for (size_t i = 0; i < text.size(); ++i) {
    if (!has_tab(text.source(i)) || !has_tab(text.target(i))) return false;
  }
  return true;
}

std::unique_ptr<Tokenizer> learn_side(const TrainSettings& settings, const TextCorpus& text,
                                      bool source, std::vector<std::string>& notes) {
  const TokenizerPlan plan{
      .kind = source ? settings.text.source_tokens : settings.text.target_tokens,
      .vocabulary_size = settings.data.vocabulary_size,
      .min_count = settings.data.min_count,
      .existing_model = source ? settings.source_tokenizer : settings.target_tokenizer};
  const std::string_view side = source ? "source" : "target";
  try {
    LearntTokenizer learnt = learn_tokenizer(plan, [&](const LineVisitor& visit) {
      for (size_t i = 0; i < text.size(); ++i) visit(source ? text.source(i) : text.target(i));
    });
    for (const std::string& note : learnt.notes) {
      notes.push_back(fmt::format("For the {}: {}", side, note));
    }
    return std::move(learnt.tokenizer);
  } catch (const InputError& error) {
    refuse("the {} side of {}: {}", side, text.name(), error.what());
  }
}

// Values, gradients, two running means and two packed copies.
void check_memory(const Weights& weights) {
  constexpr double kBytesPerWeight = 6 * sizeof(float);
  const double needed = static_cast<double>(weights.count()) * kBytesPerWeight;
  const auto available = static_cast<double>(usable_memory_bytes());
  if (needed > available) {
    refuse(
        "training {} weights takes about {:.1f} GB, and this process may use {:.1f} GB; lower "
        "--hidden-size, --layers or --vocabulary-size",
        weights.count(), needed / 1e9, available / 1e9);
  }
}

Model new_model(const TrainSettings& settings, const TextCorpus& text,
                std::vector<std::string>& notes) {
  Model model{.settings = settings.network,
              .text = settings.text,
              .source = learn_side(settings, text, true, notes),
              .target = learn_side(settings, text, false, notes),
              .training = settings.training_record()};
  model.network = make_network(model.settings, model.vocabulary_sizes());
  Weights& weights = model.network->weights();
  check_memory(weights);
  weights.allocate_values(DType::f32);
  initialize(weights, settings.recipe.initialization, Random(settings.recipe.seed).at("weights"));
  return model;
}

// Unless told otherwise, search must be able to read and write whatever was trained on.
ModelSearch fit_search(const TrainSettings& settings, const Corpus& corpus) {
  ModelSearch search = settings.search;
  for (size_t i = 0; i < corpus.size(); ++i) {
    const auto source = static_cast<int>(corpus.source[i].size());
    const auto target = static_cast<double>(corpus.target[i].size());
    if (!settings.stated.contains("max-input-length")) {
      search.max_input_length = std::max(search.max_input_length, source);
    }
    if (!settings.stated.contains("max-length-ratio")) {
      const double ratio = std::ceil((target + 1 - search.max_length_margin) / source);
      search.max_length_ratio = std::clamp(ratio, search.max_length_ratio, 1000.0);
    }
  }
  return search;
}

}  // namespace

std::vector<OptionInfo> train_options() { return describe_settings<TrainSettings>(); }

void run_train(const Options& options, Listener& listener) {
  const Clock::time_point began = Clock::now();
  const TrainSettings settings = TrainSettings::resolve(options, listener);
  const RunFiles& files = settings.files;
  Backend backend = settings.machine.make_backend();
  const FileLock lock(files.model);
  std::optional<FileLock> log_lock;
  if (!files.log.empty()) log_lock.emplace(files.log);
  if (finished_without_checkpoint(settings)) {
    return listener.note(fmt::format(
        "{} exists and its checkpoint is gone, so its run counts as finished. To train it again, "
        "use --overwrite.",
        files.model));
  }
  std::optional<SafetensorsFile> checkpoint = open_checkpoint(files);

  std::optional<TextCorpus> text = TextCorpus::read(settings.train, settings.reading.table);
  std::optional<TextCorpus> valid;
  if (!settings.valid.empty()) valid = TextCorpus::read(settings.valid, settings.reading.table);
  if (!checkpoint && text->size() >= kManyPairs) {
    listener.note(fmt::format("Learning tokens from {} pairs...", text->size()));
  }
  const bool tables = looks_like_two_tables(*text);
  std::vector<std::string> notes;  // held back, so that a refusal is the only message
  Model model =
      checkpoint ? resumed_model(settings, *checkpoint) : new_model(settings, *text, notes);
  const EncodedCorpus encoded =
      encode_corpus(*text, *model.source, *model.target, settings.data.max_length);
  text.reset();
  const Options stored_search =
      std::exchange(model.search, values_of(fit_search(settings, encoded.corpus)));

  Trainer trainer(backend, model, encoded.corpus, valid ? &*valid : nullptr,
                  {settings.recipe, settings.limits, files, began}, listener);
  if (checkpoint) {
    trainer.check_same_pairs(*checkpoint);
    check_same(stored_search, model.search, checkpoint->path());
    trainer.resume_from(*checkpoint);
  }
  checkpoint.reset();

  for (const std::string& note : notes) listener.note(note);
  if (tables) {
    listener.warn(
        "every source and target holds a tab. Two files after one --train are source and target; "
        "for two tables, give --train twice");
  }
  if (!encoded.skipped.empty()) listener.warn("skipped training pairs: " + encoded.skipped);
  listener.note(fmt::format("Pairs:    {} for training, {} for validation", encoded.corpus.size(),
                            valid ? std::to_string(valid->size()) : "none"));
  for (const std::string& line : summarize(model)) listener.note(line);
  listener.note("Machine:  " + backend.description);
  trainer.run();
}

}  // namespace regard
