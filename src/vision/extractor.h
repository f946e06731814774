#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "models/resnet.h"
#include "regard/picture.h"
#include "vision/feature_source.h"
#include "vision/image_library.h"

namespace regard {

// Refuses a picture that is missing or cannot be read, by name.
std::vector<uint8_t> read_picture(const Picture& picture);
ImageLibrary::Preview preview_picture(const std::string& path, int longest_side);

// Pictures to features. FeatureMaps are rounded to half precision whether they are cached or not,
// so that captioning sees exactly what training saw.
class Extractor final : public FeatureSource {
 public:
  // `network` runs the encoder's steps. Names are paths from `folder`.
  Extractor(const ResNet& encoder, std::unique_ptr<ImageNetwork> network, int workers,
            std::filesystem::path folder);

  // From now on, grids are kept in this folder, which must be for this encoder and precision alone.
  void cache_in(const std::filesystem::path& folder);

  // [rows, columns, depth], not rounded, without the folder or the cache.
  std::vector<float> features_of(const Picture& picture, int worker);
  FeatureMap feature_map_for(const Picture& picture, int worker) override;

 private:
  // Without the folder or the cache.
  FeatureMap feature_map_of(const Picture& picture, int worker);
  std::optional<std::filesystem::path> cache_path(const std::string& name) const;

  int depth_;
  std::unique_ptr<ImageNetwork> network_;
  std::vector<std::vector<std::byte>> scratch_;  // for each worker
  std::filesystem::path folder_, cache_;
};

}  // namespace regard
