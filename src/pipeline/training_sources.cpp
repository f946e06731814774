#include "pipeline/training_sources.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"

namespace regard {
namespace {

PairSource labelled_source(std::vector<std::string> files) {
  std::error_code absent;
  const LabelledPath first(files.front());
  if (first.languages.empty() || std::filesystem::exists(files.front(), absent)) return files;
  files.front() = first.path;
  PairSource source(std::move(files));
  source.label.languages = first.languages;
  return source;
}

void check_one_for_each(std::string_view flag, std::string_view noun, size_t given,
                        size_t corpora) {
  if (given == 0 || given == corpora) return;
  refuse("{} has {} for {} of --train; give it one for each, in their order", flag,
         counted(given, noun), counted(corpora, "use"));
}

}  // namespace

TrainingSources sources_named_by(const TrainSettings& settings) {
  TrainingSources sources;
  for (const auto& files : settings.train) sources.train.push_back(labelled_source(files));
  for (const auto& files : settings.valid) sources.valid.push_back(labelled_source(files));
  for (const std::string& file : settings.lexicons)
    sources.lexicons.push_back(labelled_source({file}));
  for (const std::string& file : settings.monolingual)
    sources.monolingual.push_back(labelled_source({file}));
  return sources;
}

std::vector<std::string> files_read(const TrainSettings& settings, const TrainingSources& sources) {
  std::vector<std::string> files{settings.reading.config,      settings.source_tokenizer,
                                 settings.target_tokenizer,    settings.fine_tune,
                                 settings.captions.encoder,    settings.captions.pictures.features,
                                 settings.captions.train_list, settings.captions.valid_list};
  for (const auto* corpora :
       {&sources.train, &sources.valid, &sources.lexicons, &sources.monolingual}) {
    for (const PairSource& corpus : *corpora)
      files.insert(files.end(), corpus.files().begin(), corpus.files().end());
  }
  files.insert(files.end(), settings.guides.paths.begin(), settings.guides.paths.end());
  return files;
}

void check_sources(const TrainSettings& settings, TrainingSources& sources) {
  constexpr Range<double> kWeights{0.001, 1000};
  require(!sources.train.empty(), "the training pairs", "--train FILE");
  settings.captions.pictures.check();
  check_one_for_each("--guided-alignment", "file", settings.guides.paths.size(),
                     sources.train.size());
  check_one_for_each("--corpus-weights", "number", settings.corpus_weights.size(),
                     sources.train.size());
  for (size_t c = 0; const std::string& word : settings.corpus_weights) {
    const double weight = as_real(word).value_or(0);
    if (std::isnan(weight) || weight < kWeights.least || weight > kWeights.most)
      refuse("--corpus-weights must be numbers from {} to {}, not {}", kWeights.least,
             kWeights.most, excerpt(word));
    sources.train[c++].label.weight = weight;
  }

  const bool reads_pictures = settings.captions.pictures.is_given();
  if (reads_pictures && !settings.corpus_weights.empty())
    refuse("--corpus-weights is for text; leave it out for pictures");
  const char* extra = !sources.monolingual.empty() ? "--monolingual"
                      : !sources.lexicons.empty()  ? "--lexicon"
                                                   : nullptr;
  const char* obstacle = reads_pictures                   ? "pictures"
                         : !settings.corpus_cache.empty() ? "--corpus-cache"
                         : !settings.guides.paths.empty() ? "--guided-alignment"
                                                          : nullptr;
  if (extra != nullptr && obstacle != nullptr)
    refuse("{} does not go with {}; leave one out", extra, obstacle);
}

std::vector<LanguagePair> settle_languages(TrainSpec& spec, TrainingSources& sources,
                                           const ModelFile* earlier) {
  const auto is_labelled = [](const PairSource& source) { return !source.label.languages.empty(); };
  const std::array lists{&sources.train, &sources.valid, &sources.lexicons, &sources.monolingual};
  const bool had_several = earlier != nullptr && !earlier->directions.empty();
  if (!had_several && std::ranges::none_of(lists, [&](const auto* list) {
        return std::ranges::any_of(*list, is_labelled);
      }))
    return {};

  LanguagePair usual{with_hyphens(spec->text.source_language),
                     with_hyphens(spec->text.target_language)};
  if (!LanguagePair::parse(usual.text())) {
    const bool asks_earlier = had_several && std::ranges::none_of(sources.train, is_labelled);
    usual = asks_earlier ? earlier->choose_direction(usual).text.languages() : LanguagePair();
  }
  std::vector<LanguagePair> directions;
  for (std::vector<PairSource>* list : lists) {
    if (directions.size() == 1) usual = directions.front();
    for (PairSource& source : *list) {
      LanguagePair& languages = source.label.languages;
      if (languages.empty()) languages = usual;
      if (languages.empty())
        refuse(
            "other files come with their languages, and {0} does not; give it as SOURCE:TARGET={0}",
            source.name());
      if (std::ranges::count(directions, languages) > 0) continue;
      if (list != &sources.train)
        refuse("{} is given as {}, and no --train is; check its languages and their order",
               source.name(), languages.text());
      directions.push_back(languages);
    }
  }
  for (const auto& [side, setting] :
       {std::pair(&LanguagePair::source, &spec->text.source_language),
        std::pair(&LanguagePair::target, &spec->text.target_language)}) {
    const std::string& first = directions.front().*side;
    spec.set(*setting,
             std::ranges::count(directions, first, side) == std::ssize(directions) ? first : "",
             Origin::flag);
  }
  if (directions.size() == 1 && !had_several) return {};
  if (!spec->corpus_cache.empty() || spec->captions.pictures.is_given()) {
    refuse("a model of several languages does not go with {}; leave that out",
           spec->corpus_cache.empty() ? "pictures" : "--corpus-cache");
  }
  return directions;
}

}  // namespace regard
