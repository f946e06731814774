#pragma once

#include <cstdint>
#include <span>

#include "tokenize/tokenizer.h"

namespace regard {

struct FeatureMap;

// A pair as a network reads it. Neither side has an EOS.
struct Example {
  std::span<const Token> source, target;
  uint64_t id = 0;                 // its place in the corpus
  std::span<const Token> copies;   // as in SourceTokens
  std::span<const int32_t> links;  // to guide attention by: source position, target position, ...
  const FeatureMap* features = nullptr;  // as in SourceTokens

  size_t source_size() const { return features != nullptr ? 1 : source.size(); }
};

}  // namespace regard
