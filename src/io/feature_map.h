#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/safetensors.h"

namespace regard {

// What stands in the place of a source text for a picture: a vector of features for each part of
// it, row after row. The values stay in their file until a batch needs them.
struct FeatureMap {
  int rows = 0, columns = 0, depth = 0;
  StoredType type = StoredType::f16;
  std::string path;
  uint64_t offset = 0;
  std::vector<std::byte> held;  // in the place of a file

  int positions() const { return rows * columns; }
  size_t size() const { return size_t{1} * positions() * depth; }
  void read(std::span<float> to) const;
};

// Refuses a grid that has another number of features at each position.
void check_depth(const FeatureMap& grid, int depth, const std::string& name);

// By the names that a file of captions gives the pictures.
using FeatureMaps = std::map<std::string, FeatureMap, std::less<>>;

}  // namespace regard
