#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "io/file_kinds.h"

namespace regard {

// Undoes a compression other than gzip. A higher layer supplies it, so that the decoder library
// needs zlib alone.
class Decompressor {
 public:
  // Waits for more of the compressed bytes and appends them. False at their end.
  using Fetch = std::function<bool(std::string&)>;
  using Open = std::unique_ptr<Decompressor> (*)(Compression, Fetch);

  virtual ~Decompressor() = default;

  // Appends a bounded chunk. False at the end.
  virtual bool read(std::string& out) = 0;
  // How many compressed bytes it has used.
  virtual uint64_t consumed() const = 0;
};

// The limit on compressed data that is held in memory. Text swells to three times its size, and
// markup to twenty.
constexpr uint64_t kMostSwelling = 200;

constexpr uint64_t most_bytes_from(uint64_t compressed) {
  constexpr uint64_t kHarmlessBytes = uint64_t{32} << 20;
  return std::max(kHarmlessBytes, kMostSwelling * compressed);
}

}  // namespace regard
