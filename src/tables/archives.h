#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/decompressor.h"

// What libarchive does for Regard.
namespace regard {

// For bzip2, xz and zstd.
std::unique_ptr<Decompressor> open_decompressor(Compression compression, Decompressor::Fetch fetch);

// The file of this name, in any letter case, in a zip archive. Refuses one that is damaged or
// larger than `most_bytes`.
std::optional<std::string> zip_member(std::string_view zip, std::string_view name,
                                      uint64_t most_bytes);

}  // namespace regard
