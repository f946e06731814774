#include "vision/feature_source.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>

#include "base/fail.h"

namespace regard {
namespace {

class StoredFeatures final : public FeatureSource {
 public:
  explicit StoredFeatures(const std::string& place) : place_(place) {
    if (place.empty() || std::filesystem::is_directory(place)) return;
    if (!is_named_like_feature_file(place) || !std::filesystem::exists(place)) {
      refuse("--image-features {} is neither a folder nor a safetensors file", place);
    }
    in_one_file_ = read_feature_file(place);
  }

  FeatureMap feature_map_for(const Picture& picture, int /*worker*/) override {
    if (picture.bytes) {
      refuse("this model was trained on features and has no image encoder; name files of features");
    }
    const std::string& name = picture.name;
    FeatureMap grid = in_one_file_ ? from_the_file(name) : from_its_own_file(name);
    std::vector<float> values(grid.size());
    grid.read(values);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      refuse("the features of {} are not all finite", name);
    }
    return grid;
  }

 private:
  static std::string without_ending(const std::string& name) {
    return std::filesystem::path(name).replace_extension().string();
  }

  FeatureMap from_the_file(const std::string& name) const {
    for (const std::string& key : {name, without_ending(name)}) {
      if (const auto found = in_one_file_->find(key); found != in_one_file_->end())
        return found->second;
    }
    refuse("{} has no tensor named {}", place_.string(), name);
  }

  FeatureMap from_its_own_file(const std::string& name) const {
    const std::string stem = without_ending(name);
    const std::string bare =
        std::filesystem::path(name).filename().string();  // as `features` names its files
    for (const std::string& file : {name, name + ".npy", stem + ".npy", name + ".safetensors",
                                    stem + ".safetensors", bare + ".npy"}) {
      const std::string path = (place_ / file).string();
      if (!is_named_like_feature_file(path) || !std::filesystem::is_regular_file(path)) continue;
      const FeatureMaps grids = read_feature_file(path);
      if (grids.size() != 1)
        refuse("{} holds {} tensors; give it as --image-features", path, grids.size());
      return grids.begin()->second;
    }
    refuse("{} has no features: there is no {}", name, (place_ / (stem + ".npy")).string());
  }

  std::filesystem::path place_;
  std::optional<FeatureMaps> in_one_file_;
};

}  // namespace

std::unique_ptr<FeatureSource> stored_features(const std::string& place) {
  return std::make_unique<StoredFeatures>(place);
}

}  // namespace regard
