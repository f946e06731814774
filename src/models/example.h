#pragma once

#include <cstdint>
#include <span>

#include "nn/sequences.h"
#include "tokenize/codec.h"

namespace regard {

// A pair as a network reads it. Neither side has an EOS.
struct Example {
  static Example of(const SourceTokens& read, std::span<const Token> answer = {}) {
    return {.source = read.tokens,
            .target = answer,
            .copies = read.copies,
            .features = read.features,
            .language = read.language};
  }

  std::span<const Token> source, target;
  uint64_t id = 0;                 // its place in the corpus
  std::span<const Token> copies;   // as in SourceTokens
  std::span<const int32_t> links;  // to guide attention by: source position, target position, ...
  const FeatureMap* features = nullptr;  // as in SourceTokens
  int language = 0;                      // likewise

  EncoderInput encoder_input() const { return {source, id, copies, features, language}; }
  size_t source_size() const { return features != nullptr ? 1 : source.size(); }
};

}  // namespace regard
