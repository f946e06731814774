#pragma once

#include <string_view>
#include <vector>

#include "backend/cpu/matmul/word_panels.h"

namespace regard::cpu {

// The inner loop of the int8 matmul, for one instruction set. All give identical results.
struct Int8Kernel {
  std::string_view name;
  int panel_width = 0;
  Word flip = 0;  // the bits to flip in a word of weights: VNNI wants them unsigned
  void (*multiply)(const PanelProduct&) = nullptr;
};

// The kernels that this processor can run, best first.
std::vector<Int8Kernel> int8_kernels();

}  // namespace regard::cpu
