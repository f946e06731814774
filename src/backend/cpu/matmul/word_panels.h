// What the bf16 and integer matmuls share. Their instructions multiply 32-bit words that hold two
// or four neighbouring terms of a sum, so all see a matrix as words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <cstring>
#include "backend/cpu/team.h"
#include "tensor/buffer.h"
#include "tensor/tensor.h"

namespace regard::cpu {

using Word = uint32_t;
constexpr int kLineWords = kCacheLine / sizeof(Word);

// [depth, width] words, as panels of [depth, panel_width]. The last panel is padded.
struct WordPanels {
  void resize(int new_depth, int new_width, int new_panel_width) {
    depth = new_depth;
    width = new_width;
    panel_width = new_panel_width;
    words.reserve<Word>(static_cast<size_t>(count()) * depth * panel_width);
  }
  int count() const { return divide_up(width, panel_width); }
  int width_of(int panel) const { return std::min(panel_width, width - panel * panel_width); }
  Word* at(int panel, int k = 0) const {
    return words.as<Word>() + (static_cast<size_t>(panel) * depth + k) * panel_width;
  }

  Buffer words;
  int depth = 0, width = 0, panel_width = 0;
};

// The quantisation parameters of one row of integers.
struct RowScale {
  float scale = 0;
  int32_t sum = 0;
};

// out = base + left * panel. Each element is summed in one fixed order, so a row's result is the
// same in any batch.
struct PanelProduct {
  const Word* left = nullptr;
  ptrdiff_t row_stride = 0, depth_stride = 1;
  const Word* panel = nullptr;
  const Word* next_panel = nullptr;  // prefetched meanwhile
  int rows = 0, depth = 0, width = 0;
  float* out = nullptr;
  ptrdiff_t out_stride = 0;
  const float* base = nullptr;  // `out` itself, a bias with stride 0, or none
  ptrdiff_t base_stride = 0;
  const RowScale* row_scales = nullptr;  // these two for integers alone
  const float* column_scales = nullptr;
  const Word* offsets = nullptr;  // of a narrow panel
};

constexpr int kMostPatchRows = 132;  // so that they stay in the second-level cache

// Some rows against some panels, for one worker.
struct Patch {
  int first_row = 0, rows = 0;
  Share panels;
};

// Divides a matmul among the team: by panels when there are few rows, and by blocks of rows when
// there are many, or when there are more workers than panels.
template <class Multiply>
void each_patch(const Team& team, int rows, const WordPanels& w, const Multiply& multiply) {
  constexpr int kFewestRows = 12;
  if (rows == 0) return;
  const int panels = w.count();
  int blocks = divide_up(rows, kMostPatchRows);
  while (blocks * panels % team.size() != 0 && blocks * panels < 8 * team.size() &&
         rows / (blocks + 1) >= kFewestRows) {
    ++blocks;
  }
  const int64_t cost = int64_t{std::max(4, rows / blocks)} * w.depth * 2;
  team.parallel_for(blocks * panels, cost, [&](Share share) {
    for (int block = share.begin / panels; block * panels < share.end; ++block) {
      const auto edge = [&](int64_t index) { return static_cast<int>(index * rows / blocks); };
      multiply(Patch{edge(block),
                     edge(block + 1) - edge(block),
                     {std::max(0, share.begin - block * panels),
                      std::min(panels, share.end - block * panels), share.worker}});
    }
  });
}

}  // namespace regard::cpu
