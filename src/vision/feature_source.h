#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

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

// FeatureMaps in NumPy's and safetensors files: [positions, depth] or [rows, columns, depth].
bool is_named_like_feature_file(std::string_view path);

// By their tensors' names; a .npy file's one has none. Values are left in the file.
FeatureMaps read_feature_file(const std::string& path);

constexpr size_t kNpyHeaderBytes = 128;  // in ours

// A .npy file. `type` is in NumPy's notation, as in "<f2".
std::string as_npy(std::string_view type, std::span<const int> shape,
                   std::span<const std::byte> values);

}  // namespace regard
