// The inner loop of the fp32 matmul.
#if defined(REGARD_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGARD_TILE_INL_H
#undef REGARD_TILE_INL_H
#else
#define REGARD_TILE_INL_H
#endif

#include <cstddef>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {

// Twelve accumulators, two panel vectors and one broadcast fill 15 of AVX2's 16 registers.
constexpr int kTileRows = 6;
constexpr int kPanelWidth = 2 * kLanes;

// out = base + left * panel, for up to kTileRows rows. Each element is one chain of multiply-adds
// along the depth, whatever the tile's height, so a row's result is the same in any batch.
struct Tile {
  const float* left = nullptr;   // [depth, kTileRows]
  const float* panel = nullptr;  // [depth, kPanelWidth]
  int depth = 0;
  float* out = nullptr;
  ptrdiff_t out_stride = 0;
  int width = 0;                // columns of `out`
  const float* base = nullptr;  // `out` itself, a bias with stride 0, or none
  ptrdiff_t base_stride = 0;
  const float* upcoming = nullptr;  // prefetched, a cache line every kFetchEvery steps
};

constexpr int kFetchEvery = 4;
constexpr int kLineFloats = 16;

template <int kRows>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  const Wide d;
  hn::Vec<Wide> sums[kRows][2];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    sums[r][0] = sums[r][1] = hn::Zero(d);
    __builtin_prefetch(tile.out + r * tile.out_stride, 1);
    __builtin_prefetch(tile.out + r * tile.out_stride + tile.width - 1, 1);
  }

  const float* left = tile.left;
  const float* panel = tile.panel;
  const float* upcoming = tile.upcoming;
  const auto step = [&]() HWY_ATTR __attribute__((always_inline)) {
    const auto low = hn::Load(d, panel);
    const auto high = hn::Load(d, panel + kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(d, left[r]);
      sums[r][0] = hn::MulAdd(factor, low, sums[r][0]);
      sums[r][1] = hn::MulAdd(factor, high, sums[r][1]);
    }
    left += kTileRows;
    panel += kPanelWidth;
  };
  for (int k = tile.depth / kFetchEvery; k > 0; --k) {
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += kLineFloats;
#pragma GCC unroll 4
    for (int i = 0; i < kFetchEvery; ++i) step();
  }
  for (int k = tile.depth % kFetchEvery; k > 0; --k) step();

  // Local copies, since a vector store might alias the tile.
  float* out = tile.out;
  const float* base = tile.base;
  const ptrdiff_t out_stride = tile.out_stride;
  const ptrdiff_t base_stride = tile.base_stride;
  const int width = tile.width;
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    if (width == kPanelWidth) {
      if (base != nullptr) {
        sums[r][0] = hn::Add(sums[r][0], hn::LoadU(d, base + r * base_stride));
        sums[r][1] = hn::Add(sums[r][1], hn::LoadU(d, base + r * base_stride + kLanes));
      }
      hn::StoreU(sums[r][0], d, out + r * out_stride);
      hn::StoreU(sums[r][1], d, out + r * out_stride + kLanes);
    } else {
      HWY_ALIGN float edge[kPanelWidth];
      hn::Store(sums[r][0], d, edge);
      hn::Store(sums[r][1], d, edge + kLanes);
      for (int c = 0; c < width; ++c) {
        out[r * out_stride + c] = edge[c] + (base != nullptr ? base[r * base_stride + c] : 0);
      }
    }
  }
}

// Multiplies all `rows` rows by one panel, which stays in the L1 cache. Meanwhile each tile
// prefetches a part of the next panel.
inline void multiply_panel(Tile tile, int rows) {
  constexpr void (*kByHeight[kTileRows])(const Tile&) = {multiply_tile<1>, multiply_tile<2>,
                                                         multiply_tile<3>, multiply_tile<4>,
                                                         multiply_tile<5>, multiply_tile<6>};
  const int panel_size = tile.depth * kPanelWidth;
  for (int fetched = 0;; fetched += tile.depth / kFetchEvery * kLineFloats) {
    const int height = std::min(rows, kTileRows);
    tile.upcoming = tile.panel + (fetched < panel_size ? panel_size + fetched : 0);
    kByHeight[height - 1](tile);
    rows -= height;
    if (rows == 0) return;
    tile.left += static_cast<ptrdiff_t>(tile.depth) * kTileRows;
    tile.out += height * tile.out_stride;
    if (tile.base != nullptr) tile.base += height * tile.base_stride;
  }
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
