#pragma once

#include <cstdint>
#include <span>

#include "text/tokenizer.h"

namespace regard {

struct Grid;

// A pair as a network reads it. Neither side has an end mark.
struct Example {
  std::span<const Token> source, target;
  uint64_t id = 0;                 // its place in the corpus
  std::span<const Token> copies;   // as in Source
  std::span<const int32_t> links;  // to guide attention by: source position, target position, ...
  const Grid* grid = nullptr;      // as in Source
};

}  // namespace regard
