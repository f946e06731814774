#include "vision/feature_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "base/fail.h"
#include "io/file_kinds.h"
#include "io/safetensors.h"

namespace regard {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

FeatureMap feature_map_of(const std::string& path, StoredType type, std::vector<int64_t> shape,
                          uint64_t offset) {
  constexpr int64_t kMostPositions = 4096;
  constexpr int64_t kMostDepth = 16384;
  const std::string described =
      fmt::format("{} has an array of [{}]", path, fmt::join(shape, ", "));
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() == 3 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() == 3 && shape[1] == shape[2] && shape[0] > shape[1]) {
    refuse("{}, whose depth seems to come first; save it as [rows, columns, depth]", described);
  }
  if (shape.size() == 2) {
    const auto side =
        std::llround(std::sqrt(static_cast<double>(std::min(shape[0], 2 * kMostPositions))));
    const int64_t rows = side > 0 && side * side == shape[0] ? side : 1;
    shape = {rows, shape[0] / rows, shape[1]};
  }
  if (shape.size() != 3 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > kMostDepth ||
      shape[0] * shape[1] > kMostPositions) {
    refuse("{}; save [positions, depth] or [rows, columns, depth], with at most {} positions of {}",
           described, kMostPositions, kMostDepth);
  }
  if (!is_floating(type))
    refuse("{} that is not of floating-point numbers of 16 bits or more", described);
  return {static_cast<int>(shape[0]),
          static_cast<int>(shape[1]),
          static_cast<int>(shape[2]),
          type,
          path,
          offset};
}

// What follows `key` in the header's dictionary, from its opening mark up to `closing`.
std::string_view entry_of(std::string_view header, std::string_view key, char opening,
                          char closing) {
  const size_t start = header.find(opening, header.find(':', header.find(key)));
  if (start == header.npos) return {};
  return header.substr(start + 1, header.find(closing, start + 1) - start - 1);
}

FeatureMap read_npy(const std::string& path) {
  std::string start(1024, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse("{} cannot be opened; check the path", path);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  const size_t end = start.find('\n', 10);
  if (!start.starts_with(kNpyMagic) || end == start.npos) {
    refuse("{} is not a NumPy file; write it with numpy.save", path);
  }
  const std::string_view header = std::string_view(start).substr(10, end - 10);
  const std::string_view type = entry_of(header, "descr", '\'', '\'');
  if ((type != "<f2" && type != "<f4" && type != "<f8") || header.find("True") != header.npos) {
    refuse(
        "{} is not of floating-point numbers in C order; save numpy.ascontiguousarray(x, "
        "'float32')",
        path);
  }
  std::vector<int64_t> shape;
  for (std::string_view sizes = entry_of(header, "shape", '(', ')'); !sizes.empty();) {
    int64_t size = 0;
    const auto [after, error] = std::from_chars(sizes.data(), sizes.data() + sizes.size(), size);
    if (error != std::errc::invalid_argument) shape.push_back(size);
    sizes.remove_prefix(std::max<ptrdiff_t>(1, after - sizes.data()));
  }
  FeatureMap grid = feature_map_of(path,
                                   type == "<f2"   ? StoredType::f16
                                   : type == "<f4" ? StoredType::f32
                                                   : StoredType::f64,
                                   shape, end + 1);
  if (std::filesystem::file_size(path) < grid.offset + grid.size() * stored_width(grid.type)) {
    refuse("{} was cut short; write it again", path);
  }
  return grid;
}

}  // namespace

bool is_named_like_feature_file(std::string_view path) {
  return extension_of(path) == ".npy" || extension_of(path) == ".safetensors";
}

FeatureMaps read_feature_file(const std::string& path) {
  if (extension_of(path) == ".npy") return {{"", read_npy(path)}};
  const SafetensorsFile file(path, SafetensorsFile::Writer::any);
  FeatureMaps grids;
  const bool has_floats = std::ranges::any_of(file.tensors(), is_floating, &StoredTensor::type);
  for (const StoredTensor& tensor : file.tensors()) {
    if (has_floats && !is_floating(tensor.type)) continue;  // such as a mask, or labels
    grids[tensor.name] =
        feature_map_of(path, tensor.type, tensor.shape, tensor.bytes.data() - file.bytes().data());
  }
  return grids;
}

std::string as_npy(std::string_view type, std::span<const int> shape,
                   std::span<const std::byte> values) {
  constexpr size_t kHeaderBytes = kNpyHeaderBytes - kNpyMagic.size() - 4;
  const std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", "));
  std::string bytes(kNpyMagic);
  bytes += {1, 0, static_cast<char>(kHeaderBytes), 0};  // the version, and the header's length
  bytes += fmt::format("{:<{}}\n", header, kHeaderBytes - 1);
  return bytes.append(reinterpret_cast<const char*>(values.data()), values.size());
}

}  // namespace regard
