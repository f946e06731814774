#include "pipeline/training_data.h"

#include <cmath>
#include <set>

#include "base/fail.h"
#include "base/wording.h"
#include "vision/encoder_store.h"

namespace regard {
namespace {

// Returns how many captions it leaves out.
size_t keep_those_with_features(TextCorpus& captions, const FeatureMaps& pictures) {
  captions.set_features(pictures);
  std::vector<size_t> kept;
  for (size_t i = 0; i < captions.size(); ++i) {
    if (captions.input(i).features != nullptr) kept.push_back(i);
  }
  if (kept.empty()) {
    refuse(
        "none of the pictures in {} could be read; check --images, and that the names are in the "
        "first column or --source-column",
        captions.name());
  }
  return std::exchange(captions, captions.select(kept)).size() - kept.size();
}

}  // namespace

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

int add_picture_features(TrainingData& data, const TrainSettings& settings, const ResNet* encoder,
                         int depth, Messages& messages, Listener& listener) {
  std::set<std::string> distinct;
  for (size_t i = 0; i < data.train.size(); ++i) distinct.emplace(data.train.source(i));
  for (size_t i = 0; data.valid && i < data.valid->size(); ++i)
    distinct.emplace(data.valid->source(i));
  const std::vector<std::string> names(distinct.begin(), distinct.end());

  PictureReader reader(encoder, settings.captions.pictures, settings.machine, &listener);
  reader.expect_depth(encoder != nullptr ? encoder->depth() : depth);
  if (encoder != nullptr && reader.extractor() != nullptr) {
    const double bytes = 2.0 * ResNet::kGridSide * ResNet::kGridSide * encoder->depth();
    listener.note(fmt::format("Features of {} take {:.0f} MB in {}, and are computed once.",
                              counted(names.size(), "picture"),
                              std::ceil(bytes * static_cast<double>(names.size()) / 1e6),
                              reader.use_cache(settings.captions.cache)));
  }
  std::vector<FeatureMap> found = reader.read(named_pictures(names));
  data.pictures = std::make_unique<FeatureMaps>();
  for (size_t i = 0; i < names.size(); ++i) {
    if (found[i].depth > 0) data.pictures->emplace(names[i], std::move(found[i]));
  }

  size_t lost = keep_those_with_features(data.train, *data.pictures);
  if (data.valid) lost += keep_those_with_features(*data.valid, *data.pictures);
  if (!reader.losses().empty()) {
    messages.warnings.push_back(
        fmt::format("{}, which leaves out {}", reader.losses(), counted(lost, "caption")));
  }
  return reader.depth();
}

}  // namespace regard
