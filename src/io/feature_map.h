#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/safetensors.h"

namespace regard {

// The source of an image model: a feature vector for each region of a picture, in row-major order.
// The values stay in their file until a batch needs them.
struct FeatureMap {
  int rows = 0, columns = 0, depth = 0;
  StoredType type = StoredType::f16;
  std::string path;
  uint64_t offset = 0;
  std::vector<std::byte> held;  // the values, if they are not in a file
  // Tells it from other pictures, and seeds what is drawn for it: key_of() its name.
  int32_t key = 0;

  static int32_t key_of(std::string_view name);

  int positions() const { return rows * columns; }
  size_t size() const { return size_t{1} * positions() * depth; }
  void read(std::span<float> to) const;
};

// Refuses a feature map that does not have `depth` features at each position.
void check_depth(const FeatureMap& grid, int depth, const std::string& name);

// Keyed by the pictures' names in the file of captions.
using FeatureMaps = std::map<std::string, FeatureMap, std::less<>>;

}  // namespace regard
