// The tiles of the bf16 and integer matmuls. It is included once for each instruction set, in a
// namespace that has defined:
//
//   kLanes, kVectors, kTileRows   the lanes of a vector, and the sums that fit in the registers
//   kPanelWidth                   kVectors * kLanes
//   Words, Floats, Sums           vectors
//   add_products(sums, p, ...)    the inner loop, such as that of word_sums-inl.h
//   finish(sums, p, row, column)  turns sums into Floats

template <int kRows, int kUsed>
[[gnu::noinline]] void multiply_tile(const PanelProduct& p, int first_row, const Word* upcoming) {
  float* const out = p.out + first_row * p.out_stride;
  Sums sums[kRows][kUsed];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kUsed; ++v) {
      sums[r][v] = Sums{};
      __builtin_prefetch(out + r * p.out_stride + v * kLanes, 1);
    }
  }

  add_products(sums, p, p.left + first_row * p.row_stride, upcoming);

  // A copy, since a store might alias the original. Narrow panels are finished apart.
  const PanelProduct own = p;
  const bool whole = own.width == kUsed * kLanes;
  const float* base = own.base != nullptr ? own.base + first_row * own.base_stride : nullptr;
  float edge[kRows][kUsed * kLanes];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kUsed; ++v) {
      const int column = v * kLanes;
      Floats value = finish(sums[r][v], own, first_row + r, column);
      if (whole && base != nullptr) {
        Floats earlier;
        std::memcpy(&earlier, base + r * own.base_stride + column, sizeof(Floats));
        value += earlier;
      }
      std::memcpy((whole ? out + r * own.out_stride : edge[r]) + column, &value, sizeof(Floats));
    }
  }
  for (int r = 0; r < kRows && !whole; ++r) {
    for (int c = 0; c < own.width; ++c) {
      out[r * own.out_stride + c] =
          base != nullptr ? edge[r][c] + base[r * own.base_stride + c] : edge[r][c];
    }
  }
}

template <int kUsed, int kRows = kTileRows>
inline void multiply_rows(const PanelProduct& p, int first_row, int rows, const Word* upcoming) {
  if (rows == kRows) return multiply_tile<kRows, kUsed>(p, first_row, upcoming);
  if constexpr (kRows > 1) multiply_rows<kUsed, kRows - 1>(p, first_row, rows, upcoming);
}

// Tiles get nearly equal heights, since a short one has too few accumulators to hide latency. Each
// of the first four prefetches a quarter of the next panel.
inline void multiply_panel(const PanelProduct& p) {
  const int tiles = divide_up(p.rows, kTileRows);
  for (int tile = 0, row = 0; tile < tiles; ++tile) {
    const int height = divide_up(p.rows - row, tiles - tile);
    const Word* upcoming =
        tile < 4 ? p.next_panel + ptrdiff_t{tile} * p.depth * (kPanelWidth / 4) : p.panel;
    if (p.width > kPanelWidth / 2) {
      multiply_rows<kVectors>(p, row, height, upcoming);
    } else {
      multiply_rows<kVectors / 2>(p, row, height, upcoming);
    }
    row += height;
  }
}
