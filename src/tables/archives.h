#pragma once

#include <memory>

#include "io/decompressor.h"

namespace regard {

// For bzip2, xz and zstd.
std::unique_ptr<Decompressor> open_decompressor(Compression compression, Decompressor::Fetch fetch);

}  // namespace regard
