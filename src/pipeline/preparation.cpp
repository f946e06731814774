#include "pipeline/preparation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "data/shortlist_learning.h"
#include "pipeline/earlier_run.h"
#include "pipeline/new_model.h"

namespace regard {
namespace {

// Unless told otherwise, search must be able to read and write whatever was trained on.
SearchDefaults fit_search(const TrainSettings& settings, const Options& stated,
                          const Corpus& corpus) {
  SearchDefaults search = settings.search;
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

}  // namespace

Preparation::Preparation(const TrainRequest& request,
                         const std::optional<SafetensorsFile>& checkpoint, double speed,
                         Listener& listener) {
  std::optional<ModelFile> loaded;
  Options settled;
  if (checkpoint) {
    settled =
        settings_of_run(request, *checkpoint).override_with(limits_of_run(request, *checkpoint));
    model = read_model(*checkpoint);
  } else if (const std::string path = request.stated().value("fine-tune"); !path.empty()) {
    settled = inherited_settings(request, loaded.emplace(read_model(SafetensorsFile(path))), path);
  }
  ModelFile* base = loaded ? &*loaded : nullptr;
  const TrainSettings asked = request.unchecked(settled);
  text.emplace(asked, base, listener);
  if (asked.captions.pictures.is_given())
    find_pictures(request, checkpoint ? &model : base, settled, listener);
  settle(request, settled, speed);
  text->split(settings);

  if (!checkpoint) {
    model = {.settings = settings.network,
             .text = settings.text,
             .training = settings.training_record()};
  }
  if (pictures) model.image_encoder = std::move(pictures->encoder);
  encode(base, listener);
  if (checkpoint) return;
  add_network(model, settings, base, text->notes);
  prepare_search(request.stated(), base);
}

void Preparation::find_pictures(const TrainRequest& request, ModelFile* earlier, Options& settled,
                                Listener& listener) {
  const Clock::time_point began = Clock::now();
  const TrainSettings asked = request.settings(settled);
  const int depth = pictures.emplace(asked, *text, earlier, listener).depth;
  if (request.stated().contains("feature-size") && asked.network.feature_size != depth) {
    refuse("these pictures have {} features at each place; leave out --feature-size", depth);
  }
  settled.override_with({{"feature-size", std::to_string(depth)}, {"source-tokens", "word"}});
  extraction = Clock::now() - began;
}

// What the user states beats what a resumed run or a base model has `settled`, and that beats what
// is chosen from the data. A preset for text leaves nothing to choose.
void Preparation::settle(const TrainRequest& request, const Options& settled, double speed) {
  const TrainSettings asked = request.unchecked(settled);
  const Options stated = Options(settled).override_with(request.stated());
  std::vector<Choice> choices;
  if (pictures) {
    choices = choose_caption_settings(*text, stated);
  } else if (asked.preset == Preset::none) {
    choices = choose_settings(text->train, text->valid ? &*text->valid : nullptr,
                              {.stated = stated,
                               .fine_tuning = !asked.fine_tune.empty(),
                               .speed = speed,
                               .scale = text->cache ? text->cache->scale() : 1});
  }
  Options rest = settled;
  for (const Choice& choice : choices) {
    rest.override_with(choice.settings);
    text->notes.push_back((&choice == &choices.front() ? "Chosen:   " : "          ") +
                          choice.describe());
  }
  settings = request.settings(rest);
}

void Preparation::encode(const ModelFile* base, Listener& listener) {
  constexpr size_t kManyPairs = 10'000;  // from here on, learning subwords is a wait
  const TextCorpus& train = text->train;
  const auto learn = [&](const ForEachPair& pairs) {
    if (train.size() >= kManyPairs && settings.text.has_subwords())
      listener.note("Learning subwords...");
    learn_tokenizers(model, settings, train, pairs, base, text->notes);
  };
  if (text->cache) {
    encoded = text->cache->encode(model, settings, learn);
  } else {
    if (!model.source) {
      learn([&](const PairVisitor& visit) {
        for (size_t i = 0; i < train.size(); ++i) visit(train.source(i), train.target(i));
      });
    }
    encoded = encode_corpus(train, model.codec(grids()), settings.data.max_length);
  }
  if (train.has_links()) encode_links(encoded, train, model.codec(), settings.units);
  if (!encoded.skipped.empty())
    text->warnings.push_back("skipped training pairs: " + encoded.skipped);
}

void Preparation::prepare_search(const Options& stated, const ModelFile* base) {
  const Corpus& corpus = encoded.corpus;
  model.search = values_of(fit_search(settings, stated, corpus));
  // A list from the new pairs alone would hide what the base model knows.
  if (!pictures && (base == nullptr || !base->shortlist.empty())) {
    constexpr size_t kEnough = 100'000;  // of a mapped corpus's pairs
    Corpus some;
    for (size_t i = 0; text->cache && i < corpus.size(); i += corpus.size() / kEnough + 1)
      some.push_back(corpus[i]);
    model.shortlist =
        learn_shortlist(text->cache ? some : corpus, model.source->size(), model.target->size(),
                        base != nullptr ? base->shortlist : Shortlist{});
  }
  if (model.shortlist.empty() && stated.value("shortlist") == "true") {
    text->warnings.emplace_back("--shortlist has no effect, since no list suits these pairs");
  }
}

}  // namespace regard
