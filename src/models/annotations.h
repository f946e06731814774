#pragma once

#include <span>

#include "nn/sequences.h"

namespace regard {

// Pictures' grids, as constants: they have no gradient.
struct Annotations {
  Memory memory;
  Var mean;  // [pictures, depth]
};

Annotations load_annotations(Context& cx, std::span<const EncoderInput> pictures, int depth);

}  // namespace regard
