#include "pipeline/preparation.h"

#include "autoconfig/choices.h"
#include "autoconfig/reconcile.h"
#include "base/fail.h"
#include "base/languages.h"
#include "data/cleaning/cleaning.h"
#include "pipeline/earlier_run.h"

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
  const TrainingData& data = run.data;
  if (!data.pictures && spec->preset != Preset::none) return;
  const AutoConfigInput input{data.train, data.valid ? &*data.valid : nullptr, power,
                              data.cache ? data.cache->scale() : 1};
  const char* label = "Chosen:   ";
  for (const std::string& line :
       (data.pictures ? choose_caption_settings : choose_text_settings)(spec, input)) {
    run.messages.notes.push_back(std::exchange(label, "          ") + line);
  }
}

// A sample is enough to tell, and costs a short run little. Repeats may be meant as weights.
void warn_of_bad_pairs(const TextCorpus& train, Messages& messages) {
  constexpr size_t kSample = 2000;
  const TextCorpus sample = train.sample(kSample);
  Listener quiet;
  Cleaning cleaning = clean_pairs(sample, nullptr, quiet);
  for (const Flaw harmless : {Flaw::repeated, Flaw::empty})
    std::ranges::replace(cleaning.flaws, harmless, Flaw::none);
  const size_t bad = sample.size() - cleaning.count(Flaw::none);
  if (!cleaning.has_judged_meaning || 10 * bad < sample.size()) return;
  messages.warnings.push_back(
      fmt::format("about {}% of the pairs look bad (of {} looked at: {}); `regard clean` sorts "
                  "them out",
                  100 * bad / sample.size(), sample.size(), cleaning.summary()));
}

// Learns the tokenisers too, unless the model has them.
void tokenize(PreparedRun& run, const TrainSettings& settings, const ModelFile* base,
              Listener& listener) {
  constexpr size_t kManyPairs = 10'000;  // from here on, learning subwords is a wait
  const TextCorpus& train = run.data.train;
  const auto learn = [&](const ForEachPair& pairs) {
    if (train.size() >= kManyPairs && settings.text.has_subwords())
      listener.note("Learning subwords...");
    learn_tokenizers(run.model, settings, train, pairs, base, run.messages.notes);
  };
  if (run.data.cache) {
    run.encoded = run.data.cache->encode(run.model, settings, learn);
  } else {
    if (!run.model.source) {
      learn([&](const PairVisitor& visit) {
        for (size_t i = 0; i < train.size(); ++i) visit(train.input(i), train.target(i));
      });
    }
    run.encoded = encode_corpus(train, run.model.codec(), settings.data.max_length);
  }
  if (train.has_links()) encode_links(run.encoded, train, run.model.codec(), settings.units);
  if (run.encoded.skipped.empty()) return;
  run.messages.warnings.push_back("skipped training pairs: " + run.encoded.skipped);
}

// Those that are held out too, since validation never looks here.
TranslationMemory remember(const TrainingData& data, const TranslationMemory& earlier) {
  TranslationMemory::Builder memory(earlier);
  const auto add = [&](std::string_view line, std::string_view target) {
    const Input source = Input::of_line(line, data.train.has_tags());
    memory.add(source.text, spaced_tags(source.tags), target);
  };
  if (data.cache) data.cache->read(add);
  for (size_t i = 0; !data.cache && i < data.train.size(); ++i)
    add(data.train.source(i), data.train.target(i));
  return memory.build();
}

}  // namespace

PreparedRun prepare_run(TrainSpec& spec, const TrainingSources& sources,
                        const std::optional<SafetensorsFile>& checkpoint, Power power,
                        Listener& listener) {
  PreparedRun run;
  std::unique_ptr<ModelFile> base;
  if (checkpoint) {
    inherit_run(*checkpoint, spec);
    run.model = read_model(*checkpoint);
  } else if (!spec->fine_tune.empty()) {
    base = std::make_unique<ModelFile>(read_model(SafetensorsFile(spec->fine_tune)));
    inherit_from(*base, spec);
  }

  run.data = read_training_data(sources, *spec, base.get(), run.messages, listener);
  if (const ColumnNames& named = run.data.train.languages(); !base && !named.target.empty()) {
    spec.set(spec->text.source_language, with_hyphens(named.source), Origin::data);
    spec.set(spec->text.target_language, with_hyphens(named.target), Origin::data);
  }
  std::unique_ptr<ResNet> image_encoder;
  if (spec->captions.pictures.is_given()) {
    image_encoder = read_pictures(run, spec, checkpoint ? &run.model : base.get(), listener);
  }
  choose_settings(run, spec, power);
  run.setting_warnings = setting_warnings(spec);
  reconcile(spec);
  if (!checkpoint) {
    if (!run.data.pictures && !run.data.train.has_tags() && spec->network.stand_ins)
      warn_of_bad_pairs(run.data.train, run.messages);
    run.model = {
        .settings = spec->network, .text = spec->text, .training = spec->training_record()};
    if (spec->hyper.validates_right_or_wrong()) run.model.calibration.emplace();
    if (spec->remember)
      run.model.memory = remember(run.data, base ? base->memory : TranslationMemory());
    if (!spec->remember && base && base->memory.size() > 0)
      run.messages.warnings.emplace_back(
          "the new model will not hold the pairs that the old one remembers; --remember keeps "
          "them");
  }
  hold_out_validation(run.data, *spec);

  if (!checkpoint && has_own_case_rules(spec->text.source_language, spec->text.fold_case)) {
    run.model.fold_language = spec->text.source_language;
  }
  run.model.image_encoder = std::move(image_encoder);
  tokenize(run, *spec, base.get(), listener);
  if (checkpoint) return run;
  add_network(run.model, *spec, base.get(), run.messages.notes);
  add_search(run.model, spec, run.encoded.corpus, run.data.cache.has_value(), base.get(),
             run.messages);
  return run;
}

}  // namespace regard
