#include "io/feature_map.h"

#include <fstream>

#include "base/fail.h"
#include "base/random.h"
#include "io/safetensors.h"

namespace regard {

int32_t FeatureMap::key_of(std::string_view name) {
  return static_cast<int32_t>(Random(0).at(name).bits() >> 33);
}

void FeatureMap::read(std::span<float> to) const {
  if (!held.empty()) return read_floats(to, type, held);
  std::vector<std::byte> bytes(size() * stored_width(type));
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    fail("the features in {} were removed or cut while in use; run the command again", path);
  }
  read_floats(to, type, bytes);
}

void check_depth(const FeatureMap& grid, int depth, const std::string& name) {
  if (grid.depth == depth) return;
  refuse("{} has {} features at each position, where {} are needed; use one encoder for all", name,
         grid.depth, depth);
}

}  // namespace regard
