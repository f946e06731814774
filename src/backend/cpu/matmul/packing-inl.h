// The layouts in which the fp32 matmul reads its operands.
#if defined(REGARD_PACKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGARD_PACKING_INL_H
#undef REGARD_PACKING_INL_H
#else
#define REGARD_PACKING_INL_H
#endif

#include <algorithm>
#include <cstring>
#include <span>

#include "backend/cpu/matmul/tile-inl.h"
#include "tensor/buffer.h"
#include "tensor/kernels/products.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {

// A panel of this depth fills half of a 32 KiB first-level cache on AVX2.
constexpr int kBlockDepth = 256;
// This many rows of the left operand, at that depth, fit in the L2 cache.
constexpr int kBlockRows = 32 * kTileRows;

// [depth, width], cut into blocks of kBlockDepth rows and those into panels, in the order in which
// a matmul reads them. The last panel is padded with zeros.
struct Panels {
  void resize(int new_depth, int new_width) {
    depth = new_depth;
    width = new_width;
    values.reserve<float>(static_cast<size_t>(depth) * count() * kPanelWidth);
  }
  int count() const { return divide_up(width, kPanelWidth); }
  int block_depth(int first_row) const { return std::min(kBlockDepth, depth - first_row); }
  int panel_width(int panel) const { return std::min(kPanelWidth, width - panel * kPanelWidth); }
  float* at(int first_row, int panel) const {
    return values.as<float>() + (static_cast<size_t>(first_row) * count() +
                                 static_cast<size_t>(panel) * block_depth(first_row)) *
                                    kPanelWidth;
  }

  Buffer values;
  int depth = 0;
  int width = 0;
};

// Fills `count` rows from `first` on, all in one block, from row(k). Several rows go together so
// that each panel gets a run of whole cache lines.
template <class Row>
void pack_rows(const Panels& panels, int first, int count, const Row& row) {
  const Wide d;
  const int block = first / kBlockDepth * kBlockDepth;
  for (int panel = 0; panel < panels.count(); ++panel) {
    const int width = panels.panel_width(panel);
    float* to = panels.at(block, panel) + static_cast<ptrdiff_t>(first - block) * kPanelWidth;
    for (int k = first; k < first + count; ++k, to += kPanelWidth) {
      const float* from = row(k) + panel * kPanelWidth;
      if (width == kPanelWidth) {
        hn::Store(hn::LoadU(d, from), d, to);
        hn::Store(hn::LoadU(d, from + kLanes), d, to + kLanes);
      } else {
        std::fill(std::copy_n(from, width, to), to + kPanelWidth, 0.0F);
      }
    }
  }
}
constexpr int kRowsPackedTogether = 8;

// to[c][r] = from[r][c] for four rows and four columns.
HWY_INLINE void transpose_square(float* to, ptrdiff_t to_stride, const float* from,
                                 ptrdiff_t stride) {
#if HWY_TARGET == HWY_SCALAR
  for (int r = 0; r < 4; ++r) {
    for (int c = 0; c < 4; ++c) to[c * to_stride + r] = from[r * stride + c];
  }
#else
  const hn::Full128<float> d;
  const auto r0 = hn::LoadU(d, from);
  const auto r1 = hn::LoadU(d, from + stride);
  const auto r2 = hn::LoadU(d, from + 2 * stride);
  const auto r3 = hn::LoadU(d, from + 3 * stride);
  const auto low02 = hn::InterleaveLower(d, r0, r2);
  const auto low13 = hn::InterleaveLower(d, r1, r3);
  const auto high02 = hn::InterleaveUpper(d, r0, r2);
  const auto high13 = hn::InterleaveUpper(d, r1, r3);
  hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to);
  hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to + to_stride);
  hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to + 3 * to_stride);
#endif
}

// `to` [from.cols, kWidth] becomes the transpose of `from`, padded with zeros.
template <ptrdiff_t kWidth>
void transpose_strip(float* to, Tensor from) {
  const float* values = from.row(0);
  const ptrdiff_t stride = from.stride;
  int k = 0;
  if (from.rows < kWidth) std::fill_n(to, from.cols * kWidth, 0.0F);
  // A whole cache line of each row at a time: rows far apart share a cache set.
  for (; from.rows >= 4 && k + kLineFloats <= from.cols; k += kLineFloats) {
    for (int next = 0; next < from.rows; next += 4) {
      const int r = std::min(next, from.rows - 4);  // the last square may overlap the one before
#pragma GCC unroll 4
      for (int i = k; i < k + kLineFloats; i += 4) {
        transpose_square(to + i * kWidth + r, kWidth, values + r * stride + i, stride);
      }
    }
  }
  for (int r = 0; r < from.rows; ++r) {
    for (int i = k; i < from.cols; ++i) to[i * kWidth + r] = values[r * stride + i];
  }
}

// Fills one panel from the rows of `weight` that are its columns.
inline void pack_columns(const Panels& panels, int panel, Tensor weight) {
  const Tensor strip = weight.slice_rows(panel * kPanelWidth, panels.panel_width(panel));
  for (int k = 0; k < panels.depth; k += kBlockDepth) {
    transpose_strip<kPanelWidth>(panels.at(k, panel), strip.slice_cols(k, panels.block_depth(k)));
  }
}

// Lays a block of the left side out as tiles of [x.cols, kTileRows], so that the inner loop reads
// one stream in place of six.
inline void pack_tiles(float* tiles, Tensor x) {
  for (int r = 0; r < x.rows; r += kTileRows) {
    transpose_strip<kTileRows>(tiles + static_cast<ptrdiff_t>(r) * x.cols,
                               x.slice_rows(r, std::min(kTileRows, x.rows - r)));
  }
}

// The same for a left side that is the transpose of columns [first, first + count) of `rows`.
inline void pack_transposed_tiles(float* tiles, std::span<const float* const> rows, int first,
                                  int count) {
  constexpr size_t kAhead = 4;
  const size_t tile_size = rows.size() * kTileRows;
  for (size_t k = 0; k < rows.size(); ++k) {
    const float* later = rows[std::min(k + kAhead, rows.size() - 1)] + first;
    for (int c = 0; c < count; c += kLineFloats) __builtin_prefetch(later + c);
    float* to = tiles + k * kTileRows;
    int c = 0;
    for (; c + kTileRows <= count; c += kTileRows, to += tile_size) {
      std::memcpy(to, rows[k] + first + c, kTileRows * sizeof(float));
    }
    if (c < count) std::copy_n(rows[k] + first + c, count - c, to);
  }
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
