// Model::caption stands apart from the rest of Model, since it needs oneDNN and the image module.

#include "backend/cpu/cpu.h"
#include "base/fail.h"
#include "engine/caption_settings.h"
#include "engine/model_state.h"
#include "vision/extractor.h"

namespace regard {
namespace {

// From the pictures themselves, or for a model with no encoder from files of their features.
class PictureGrids {
 public:
  PictureGrids(const ModelFile& model, Workspace& space, const MachineSettings& machine)
      : depth_(model.settings.feature_size), workers_(space.backend.workers.get()) {
    if (!model.image_encoder) {
      stored_ = stored_features("");
      return;
    }
    if (!space.extractor) {
      const bool bf16 = machine.on_the_processor().make_backend().bf16;
      space.extractor = std::make_unique<Extractor>(
          *model.image_encoder,
          make_cpu_image_network(model.image_encoder->steps(), ResNet::kPictureSide, bf16),
          worker_count(), "");
    }
    extractor_ = space.extractor.get();
  }

  int worker_count() const { return workers_ != nullptr ? workers_->size() : 1; }

  std::vector<FeatureMap> read(std::span<const Picture> pictures) const {
    std::vector<FeatureMap> grids(pictures.size());
    const auto job = [&](int i, int worker) { grids[i] = read(pictures[i], worker); };
    if (workers_ != nullptr) workers_->run(static_cast<int>(pictures.size()), job);
    for (int i = 0; workers_ == nullptr && i < std::ssize(pictures); ++i) job(i, 0);
    return grids;
  }

 private:
  FeatureMap read(const Picture& picture, int worker) const {
    if (extractor_ != nullptr) return extractor_->feature_map_of(picture, worker);
    if (picture.bytes) {
      refuse("this model was trained on features and has no image encoder; name files of features");
    }
    FeatureMap grid = stored_->feature_map_for(picture.name, worker);
    check_depth(grid, depth_, picture.name);
    return grid;
  }

  int depth_;
  const Workers* workers_;
  Extractor* extractor_ = nullptr;
  std::unique_ptr<FeatureSource> stored_;
};

}  // namespace

std::vector<Result> Model::caption(std::span<const Picture> pictures,
                                   const Options& options) const {
  if (!info().reads_pictures)
    refuse("this model reads text, and not pictures; ask it to translate");
  const ModelFile& model = *state_->members.front();
  const Workspaces::Loan space = state_->workspaces.borrow();
  Translator translator(space->backend, {&model},
                        CaptionSearch::for_model(model, options).for_translator());
  const PictureGrids reader(model, *space, state_->workspaces.machine());
  std::vector<Result> results;
  for_each_group(pictures, size_t{16} * reader.worker_count(), [&](std::span<const Picture> group) {
    std::vector<FeatureMap> found = reader.read(group);
    FeatureMaps grids;
    std::vector<std::string> keys;
    for (size_t i = 0; i < group.size(); ++i) {
      // The name seeds --look sample, as on the command line, but two pictures may share one.
      std::string key = group[i].name;
      while (key.empty() || grids.contains(key)) key += '\'';
      grids[keys.emplace_back(key)] = std::move(found[i]);
    }
    translator.look_in(grids);
    for (size_t i = 0; Translation & caption : translator(keys)) {
      caption.source = group[i++].name;
      results.push_back(as_result(std::move(caption), translator));
    }
  });
  return results;
}

}  // namespace regard
