#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/feature_map.h"

// FeatureMaps in NumPy's and safetensors files: [positions, depth] or [rows, columns, depth].
namespace regard {

bool is_named_like_feature_file(std::string_view path);

// By their tensors' names; a .npy file's one has none. Values are left in the file.
FeatureMaps read_feature_file(const std::string& path);

constexpr size_t kNpyHeaderBytes = 128;  // in ours

// A .npy file. `type` is in NumPy's notation, as in "<f2".
std::string as_npy(std::string_view type, std::span<const int> shape,
                   std::span<const std::byte> values);

}  // namespace regard
