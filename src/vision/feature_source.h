#pragma once

#include <memory>
#include <string>

#include "io/feature_map.h"
#include "regard/picture.h"

namespace regard {

// Finds the features of pictures.
class FeatureSource {
 public:
  virtual ~FeatureSource() = default;

  // Refuses a picture that it cannot find or read, with a message that names it. Threads that are
  // different `worker`s may call it at once.
  virtual FeatureMap feature_map_for(const Picture& picture, int worker) = 0;
};

// The user's own features. `place` is a safetensors file with a tensor for each name; or a folder
// with NAME.npy or NAME.safetensors, where NAME may lose its ending; or empty, if names are such
// files. It refuses values that are not finite.
std::unique_ptr<FeatureSource> stored_features(const std::string& place);

}  // namespace regard
