#include "pipeline/training_pictures.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "data/hold_out.h"
#include "vision/encoder_store.h"

namespace regard {
namespace {

std::unique_ptr<ResNet> encoder_for(const TrainSettings& settings, ModelFile* earlier,
                                    Listener& listener) {
  const std::string& named = settings.captions.encoder;
  const bool has_tags = !settings.captions.pictures.features.empty();
  if (earlier == nullptr) {
    return named.empty() && has_tags
               ? nullptr
               : find_encoder(named.empty() ? kDefaultEncoder : named, listener);
  }
  if (!earlier->image_encoder && !has_tags) {
    refuse("that model was trained on features, and holds no image encoder; give --image-features");
  }
  if (!settings.fine_tune.empty() && !named.empty()) {
    refuse("--fine-tune keeps the encoder of {}; leave out --image-encoder", settings.fine_tune);
  }
  return std::move(earlier->image_encoder);
}

// As Chinese and Thai do.
bool lacks_spaces(std::string_view caption) {
  constexpr size_t kLongestUsualWord = 14;
  return starts_wide(caption) ||
         split_letters(caption).size() > kLongestUsualWord * split_words(caption).size();
}

void keep_those_with_grids(TextCorpus& captions, const FeatureMaps& grids) {
  std::vector<size_t> kept;
  for (size_t i = 0; i < captions.size(); ++i) {
    if (grids.contains(captions.source(i))) kept.push_back(i);
  }
  if (kept.empty()) {
    refuse(
        "none of the pictures in {} could be read; check --images, and that the names are in "
        "the first column or --source-column",
        captions.name());
  }
  captions = captions.select(kept);
}

}  // namespace

TrainingPictures::TrainingPictures(const TrainSettings& settings, TrainingText& text,
                                   ModelFile* earlier, Listener& listener)
    : encoder(encoder_for(settings, earlier, listener)) {
  std::set<std::string> distinct;
  for (size_t i = 0; i < text.train.size(); ++i) distinct.emplace(text.train.source(i));
  for (size_t i = 0; text.valid && i < text.valid->size(); ++i)
    distinct.emplace(text.valid->source(i));
  const std::vector<std::string> names(distinct.begin(), distinct.end());

  PictureReader reader(encoder.get(), settings.captions.pictures, settings.machine, listener);
  reader.expect_depth(encoder              ? encoder->depth()
                      : earlier != nullptr ? earlier->settings.feature_size
                                           : 0);
  if (reader.extractor() != nullptr) {
    const double bytes = 2.0 * ResNet::kGridSide * ResNet::kGridSide * encoder->depth();
    listener.note(fmt::format("Features of {} take {:.0f} MB in {}, and are computed once.",
                              counted(names.size(), "picture"),
                              std::ceil(bytes * static_cast<double>(names.size()) / 1e6),
                              reader.use_cache(settings.captions.cache)));
  }
  grids = reader.read(names);
  depth = reader.depth();
  const auto captions = [&] { return text.train.size() + (text.valid ? text.valid->size() : 0); };
  const size_t before = captions();
  keep_those_with_grids(text.train, grids);
  if (text.valid) keep_those_with_grids(*text.valid, grids);
  if (reader.losses().empty()) return;
  text.warnings.push_back(fmt::format("{}, which leaves out {}", reader.losses(),
                                      counted(before - captions(), "caption")));
}

std::vector<Choice> choose_caption_settings(const TrainingText& text, const Options& stated) {
  std::vector<Choice> choices;
  const auto choose = [&](const char* name, double value, const std::string& reason) {
    if (stated.contains(name)) return std::stod(stated.value(name));
    choices.push_back({{{name, fmt::format("{:.0f}", value)}}, reason});
    return value;
  };
  const auto captions = static_cast<double>(text.train.size());
  const std::string amount = fmt::format("for {}", counted(text.train.size(), "caption"));
  size_t unspaced = 0;
  for (size_t i = 0; i < text.train.size(); ++i)
    unspaced += lacks_spaces(text.train.target(i)) ? 1 : 0;
  if (!stated.contains("target-tokens")) {
    const bool has_words = 2 * unspaced < text.train.size();
    choices.push_back({{{"target-tokens", has_words ? "word" : "char"}},
                       has_words ? "as in the paper" : "the captions have no spaces"});
    if (!has_words && !stated.contains("valid-tokenize"))
      choices.back().settings.set("valid-tokenize", "char");
  }
  choose("min-count", captions < 2000 ? 1 : captions < 20'000 ? 2 : 4, amount);
  const double batch = choose("batch-size",
                              captions < 2000     ? 16
                              : captions < 20'000 ? 32
                                                  : 64,
                              amount);
  const double steps = std::ceil(captions / batch);
  if (!stated.contains("max-steps")) {
    choose("epochs", std::clamp(std::round(2000 / steps), 8.0, 60.0), amount);
  }
  choose("warmup-steps", std::min(100.0, 3 * steps), amount);
  if (!text.valid) {
    const bool has_enough = count_sources(text.train) >= 100;
    choose("hold-out", has_enough ? std::min(std::round(captions / 20), 2500.0) : 0,
           has_enough ? "to validate on, since there is no --valid"
                      : "there are too few pictures to spare any");
  }
  return choices;
}

}  // namespace regard
