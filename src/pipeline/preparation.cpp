#include "pipeline/preparation.h"

#include "autoconfig/choices.h"
#include "autoconfig/reconcile.h"
#include "base/fail.h"
#include "base/languages.h"
#include "data/cleaning/cleaning.h"
#include "data/mixing.h"
#include "pipeline/back_translation.h"
#include "pipeline/earlier_run.h"
#include "pipeline/new_model.h"

namespace regard {
namespace {

std::unique_ptr<ResNet> read_pictures(PreparedRun& run, TrainSpec& spec, ModelFile* earlier,
                                      Listener& listener) {
  const Clock::time_point began = Clock::now();
  TrainSpec asked = spec;
  reconcile(asked);  // a refusal should not wait for the pictures
  std::unique_ptr<ResNet> encoder = encoder_for(*spec, earlier, listener);
  const int depth = add_picture_features(run.data, *spec, encoder.get(),
                                         earlier != nullptr ? earlier->settings.feature_size : 0,
                                         run.messages, listener);
  spec.set(spec->network.feature_size, depth, Origin::model);
  if (spec->network.feature_size != depth) {
    refuse("these pictures have {} features at each place; leave out --feature-size", depth);
  }
  run.extraction = Clock::now() - began;
  return encoder;
}

// A preset for text leaves nothing to choose.
void choose_settings(PreparedRun& run, TrainSpec& spec, Power power) {
  TrainingData& data = run.data;
  if (data.monolingual.size() > 0)
    power.speed *= plan_back_translation(data, *spec, power, run.messages);
  if (!data.pictures && spec->preset != Preset::none) return;
  const AutoConfigInput input{data.train, data.valid ? &*data.valid : nullptr, power,
                              data.cache ? data.cache->scale() : 1,
                              static_cast<double>(data.monolingual.size())};
  const char* label = "Chosen:   ";
  for (const std::string& line :
       (data.pictures ? choose_caption_settings : choose_text_settings)(spec, input)) {
    run.messages.notes.push_back(std::exchange(label, "          ") + line);
  }
}

// A sample is enough to tell, and costs a short run little. Repeats may be meant as weights.
void warn_of_bad_pairs(const TextCorpus& train, const std::string& which, Messages& messages) {
  constexpr size_t kSample = 2000;
  const TextCorpus sample = train.sample(kSample);
  Listener quiet;
  Cleaning cleaning = clean_pairs(sample, nullptr, quiet);
  for (const Flaw harmless : {Flaw::repeated, Flaw::empty})
    std::ranges::replace(cleaning.flaws, harmless, Flaw::none);
  const size_t bad = sample.size() - cleaning.count(Flaw::none);
  if (!cleaning.has_judged_meaning || 10 * bad < sample.size()) return;
  messages.warnings.push_back(
      fmt::format("about {}% of the pairs{} look bad (of {} looked at: {}); `regard clean` sorts "
                  "them out",
                  100 * bad / sample.size(), which, sample.size(), cleaning.summary()));
}

// Learns the tokenisers too, unless the model has them.
void tokenize(PreparedRun& run, const TrainSettings& settings, const Workers* workers,
              Listener& listener) {
  constexpr size_t kManyPairs = 10'000;  // from here on, learning subwords is a wait
  TextCorpus& train = run.data.train;
  ModelFile& model = run.model;
  const auto learn = [&](std::span<const ForEachPair> pairs) {
    if (train.size() >= kManyPairs && settings.text.has_subwords())
      listener.note("Learning subwords...");
    learn_tokenizers(model, settings, run.data, pairs, run.base.get(), workers, run.messages.notes);
  };
  if (run.data.cache) {
    run.encoded = run.data.cache->encode(model, settings, [&](const ForEachPair& pairs) {
      learn({&pairs, 1});
    });
  } else {
    std::vector<ForEachPair> pairs;
    for (const ModelFile& each : model.each_direction()) {
      pairs.emplace_back([&](const PairVisitor& visit) {
        for (size_t i = 0; i < train.size(); ++i) {
          if (model.find_direction(train.label(i).languages) == &each)
            visit(train.input(i), train.target(i));
        }
      });
    }
    if (!model.source) learn(pairs);
    train.append(run.data.lexicon);
    run.encoded = encode_corpus(train, model, settings.data.max_length);
  }
  mix_parts(run.encoded.corpus);
  if (train.has_links()) encode_links(run.encoded, train, model, settings.units);
  if (run.encoded.skipped.empty()) return;
  run.messages.warnings.push_back("skipped training pairs: " + run.encoded.skipped);
}

// Those that are held out too, since validation never looks here.
TranslationMemory remember(const TrainingData& data, const LanguagePair& languages,
                           const TranslationMemory& earlier) {
  TranslationMemory::Builder memory(earlier);
  const auto add = [&](std::string_view line, std::string_view target) {
    const Input source = Input::of_line(line, data.train.has_tags());
    memory.add(source.text, spaced_tags(source.tags), target);
  };
  if (data.cache) data.cache->read(add);
  const TextCorpus pairs = data.cache ? TextCorpus() : data.train.in(languages);
  for (size_t i = 0; i < pairs.size(); ++i) add(pairs.source(i), pairs.target(i));
  return memory.build();
}

void begin_model(PreparedRun& run, const TrainSettings& settings,
                 std::span<const LanguagePair> directions) {
  ModelFile& model = run.model;
  const ModelFile* base = run.base.get();
  model = {
      .settings = settings.network, .text = settings.text, .training = settings.training_record()};
  if (settings.hyper.validates_right_or_wrong()) model.calibration.emplace();
  if (has_own_case_rules(settings.text.source_language, settings.text.fold_case))
    model.fold_language = settings.text.source_language;
  model.set_directions(directions);

  std::vector<std::string>& warnings = run.messages.warnings;
  bool loses_memory = false;
  for (ModelFile& each : model.each_direction()) {
    const LanguagePair languages = each.text.languages();
    if (!run.data.pictures && !run.data.train.has_tags() && settings.network.stand_ins &&
        settings.widest_student == 0)
      warn_of_bad_pairs(run.data.train.in(languages),
                        directions.empty() ? "" : " of " + languages.text(), run.messages);
    const ModelFile* known = earlier_direction(base, model, each);
    if (settings.remember)
      each.memory =
          remember(run.data, languages, known != nullptr ? known->memory : TranslationMemory());
    loses_memory =
        loses_memory || (!settings.remember && known != nullptr && known->memory.size() > 0);
  }
  if (loses_memory)
    warnings.emplace_back(
        "the new model will not hold the pairs that the old one remembers; --remember keeps them");
  if (base == nullptr || directions.empty()) return;
  for (const ModelFile& old : base->each_direction()) {
    const LanguagePair languages = old.text.languages();
    if (languages.empty() || model.find_direction(languages) != nullptr) continue;
    warnings.push_back(
        fmt::format("the new model will not have {}, which it would forget; to keep that, give "
                    "--train some of its pairs too",
                    languages.text()));
  }
}

// Else a language would be offered that was never learnt.
void check_each_has_pairs(const PreparedRun& run) {
  const Corpus& corpus = run.encoded.corpus;
  for (const ModelFile& each : run.model.directions) {
    const LanguagePair languages = each.text.languages();
    bool has_pairs = false;
    for (size_t p = 0; p < corpus.parts.size(); ++p)
      has_pairs =
          has_pairs || (corpus.parts[p].label.languages == languages && corpus.size_of_part(p) > 0);
    if (!has_pairs)
      refuse("no pair of {} is left to train on; give it more, or leave it out", languages.text());
  }
}

}  // namespace

PreparedRun begin_run(TrainSpec& spec, TrainingSources sources,
                      const std::optional<SafetensorsFile>& checkpoint, Power power,
                      Listener& listener) {
  PreparedRun run{.is_resumed = checkpoint.has_value()};
  if (checkpoint) {
    run.model = read_model(*checkpoint);
  } else if (!spec->fine_tune.empty()) {
    run.base = std::make_unique<ModelFile>(read_model(SafetensorsFile(spec->fine_tune)));
  }
  ModelFile* earlier = checkpoint ? &run.model : run.base.get();
  const std::vector<LanguagePair> directions = settle_languages(spec, sources, earlier);
  if (checkpoint) {
    inherit_run(*checkpoint, spec);
    const auto languages_of = [](const ModelFile& each) { return each.text.languages(); };
    if (!std::ranges::equal(run.model.directions, directions, {}, languages_of))
      refuse(
          "{} was made for other languages; repeat the original command, or start again with "
          "--overwrite in place of --resume",
          checkpoint->path());
  }
  if (run.base) inherit_from(*run.base, spec);

  run.data = read_training_data(sources, *spec, run.base.get(), run.messages, listener);
  if (const ColumnNames& named = run.data.train.languages(); !run.base && !named.target.empty()) {
    spec.set(spec->text.source_language, with_hyphens(named.source), Origin::data);
    spec.set(spec->text.target_language, with_hyphens(named.target), Origin::data);
  }
  std::unique_ptr<ResNet> image_encoder;
  if (spec->captions.pictures.is_given())
    image_encoder = read_pictures(run, spec, earlier, listener);
  choose_settings(run, spec, power);
  run.setting_warnings = setting_warnings(spec);
  reconcile(spec);
  if (!checkpoint) begin_model(run, *spec, directions);
  hold_out_validation(run.data, *spec);
  run.model.image_encoder = std::move(image_encoder);
  return run;
}

void complete_run(PreparedRun& run, const TrainSpec& spec, const Workers* workers,
                  Listener& listener) {
  tokenize(run, *spec, workers, listener);
  check_each_has_pairs(run);
  if (run.is_resumed) return;
  add_network(run.model, *spec, run.base.get(), run.messages.notes);
  add_search(run.model, spec, run.encoded.corpus, run.data.cache.has_value(), run.base.get(),
             run.messages);
  run.base.reset();
}

}  // namespace regard
