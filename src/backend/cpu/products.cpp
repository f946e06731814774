// The fp32 matrix products. They are our own because oneDNN does not keep fp32 weights packed on
// AVX2, and there its order of summation changes with the number of rows.
#include <algorithm>
#include <cstring>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/products.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// A panel of this depth fills half of a 32 KiB first-level cache on AVX2.
constexpr int kBlockDepth = 256;
// So many rows of the left side, at that depth, stay in the second-level cache.
constexpr int kBlockRows = 32 * kTileRows;

// [depth, width], cut into blocks of kBlockDepth rows and those into panels, in the order in which
// a product reads them. The last panel is filled out with zeros.
struct Panels final : PackedMatrix {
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

// Fills one panel from the rows of `weight` that are its columns.
void pack_columns(const Panels& panels, int panel, Tensor weight) {
  const int width = panels.panel_width(panel);
  const ptrdiff_t stride = weight.stride;
  for (int block = 0; block < panels.depth; block += kBlockDepth) {
    const int depth = panels.block_depth(block);
    float* to = panels.at(block, panel);
    const float* from = weight.row(panel * kPanelWidth) + block;
    int k = 0;
#if HWY_TARGET != HWY_SCALAR
    const hn::Full128<float> d;
    for (; width == kPanelWidth && k + kLineFloats <= depth; k += kLineFloats) {
      for (int c = 0; c < kPanelWidth; c += 4) {
        for (int i = k; i < k + kLineFloats; i += 4) {
          const float* square = from + c * stride + i;
          const auto r0 = hn::LoadU(d, square);
          const auto r1 = hn::LoadU(d, square + stride);
          const auto r2 = hn::LoadU(d, square + 2 * stride);
          const auto r3 = hn::LoadU(d, square + 3 * stride);
          const auto low02 = hn::InterleaveLower(d, r0, r2);
          const auto low13 = hn::InterleaveLower(d, r1, r3);
          const auto high02 = hn::InterleaveUpper(d, r0, r2);
          const auto high13 = hn::InterleaveUpper(d, r1, r3);
          hn::Store(hn::InterleaveLower(d, low02, low13), d, &to[i * kPanelWidth + c]);
          hn::Store(hn::InterleaveUpper(d, low02, low13), d, &to[(i + 1) * kPanelWidth + c]);
          hn::Store(hn::InterleaveLower(d, high02, high13), d, &to[(i + 2) * kPanelWidth + c]);
          hn::Store(hn::InterleaveUpper(d, high02, high13), d, &to[(i + 3) * kPanelWidth + c]);
        }
      }
    }
#endif
    for (; k < depth; ++k) {
      for (int c = 0; c < kPanelWidth; ++c) {
        to[k * kPanelWidth + c] = c < width ? from[c * stride + k] : 0;
      }
    }
  }
}

// Lays columns [first, first + count) of the given rows out as tiles of [rows, kTileRows].
void pack_tiles(float* tiles, std::span<const float* const> rows, int first, int count) {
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

class Products final : public ProductKernels {
 public:
  explicit Products(Team team) : team_(team), scratch_(team.size()) {}

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (!packed) packed = std::make_unique<Panels>();
    auto& panels = static_cast<Panels&>(*packed);
    if (pass == Pass::forward) {
      panels.resize(weight.cols, weight.rows);
      team_.for_each(panels.count(), int64_t{weight.cols} * kPanelWidth,
                     [&](int panel) HWY_ATTR { pack_columns(panels, panel, weight); });
      return;
    }
    panels.resize(weight.rows, weight.cols);
    team_.for_each(divide_up(weight.rows, kRowsPackedTogether), weight.cols, [&](int i) HWY_ATTR {
      const int first = i * kRowsPackedTogether;
      pack_rows(panels, first, std::min(kRowsPackedTogether, weight.rows - first),
                [&](int k) HWY_ATTR { return weight.row(k); });
    });
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) override {
    bias.stride = 0;
    multiply_onto(y, x, static_cast<const Panels&>(w), bias);
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) override {
    multiply_onto(y, x, static_cast<const Panels&>(w), y);
  }

  // The depth of this product runs over the rows of all uses. Each worker owns some rows of dw.
  void add_weight_gradient(Tensor dw, std::span<const Factors> uses) override {
    dy_rows_.clear();
    x_rows_.clear();
    for (const auto& [dy, x] : uses) {
      for (int r = 0; r < x.rows; ++r) {
        dy_rows_.push_back(dy.row(r));
        x_rows_.push_back(x.row(r));
      }
    }
    for (Scratch& scratch : scratch_) {
      scratch.x.resize(kBlockDepth, dw.cols);
      scratch.dy.reserve<float>(size_t{kBlockDepth} * kBlockRows);
    }
    const int depth = static_cast<int>(x_rows_.size());
    const int64_t tile_cost = int64_t{depth} * dw.cols * kTileRows / kPanelWidth;
    team_.parallel_for(divide_up(dw.rows, kTileRows), tile_cost, [&](Share share) HWY_ATTR {
      const int end = std::min(dw.rows, share.end * kTileRows);
      for (int k = 0; k < depth; k += kBlockDepth) {
        add_gradient_block(dw, share.begin * kTileRows, end, k, std::min(kBlockDepth, depth - k),
                           scratch_[share.worker]);
      }
    });
  }

 private:
  struct Scratch {
    Panels x;
    Buffer dy;
  };

  // y = base + x w. A task is one panel's columns for one block of rows, and a worker takes a run
  // of tasks: some panels when there are few rows, whole blocks when there are many.
  void multiply_onto(Tensor y, Tensor x, const Panels& w, Tensor base) const {
    if (y.rows == 0) return;
    const int block_rows = round_up(divide_up(y.rows, divide_up(y.rows, kBlockRows)), kTileRows);
    const int panels = w.count();
    const int64_t task_cost = int64_t{std::clamp(y.rows, 4, block_rows)} * w.depth;
    team_.parallel_for(
        divide_up(y.rows, block_rows) * panels, task_cost, [&](Share share) HWY_ATTR {
          for (int block = share.begin / panels; block * panels < share.end; ++block) {
            const int row = block * block_rows;
            const int end = std::min(panels, share.end - block * panels);
            for (int k = 0; k < w.depth; k += kBlockDepth) {
              const Tensor onto = k == 0 ? base : y;
              for (int panel = std::max(0, share.begin - block * panels); panel < end; ++panel) {
                const int col = panel * kPanelWidth;
                const std::byte* start = onto ? onto.address(row, col) : nullptr;
                multiply_panel<false>({.left = x.row(row) + k,
                                       .left_stride = x.stride,
                                       .panel = w.at(k, panel),
                                       .depth = w.block_depth(k),
                                       .out = y.row(row) + col,
                                       .out_stride = y.stride,
                                       .width = w.panel_width(panel),
                                       .base = reinterpret_cast<const float*>(start),
                                       .base_stride = onto.stride},
                                      std::min(block_rows, y.rows - row));
              }
            }
          }
        });
  }

  // Rows [begin, end) of dw gain the terms [first, first + depth) of their sums.
  void add_gradient_block(Tensor dw, int begin, int end, int first, int depth,
                          Scratch& scratch) const {
    scratch.x.resize(depth, dw.cols);
    for (int k = 0; k < depth; k += kRowsPackedTogether) {
      pack_rows(scratch.x, k, std::min(kRowsPackedTogether, depth - k),
                [&](int i) HWY_ATTR { return x_rows_[first + i]; });
    }
    for (int row = begin; row < end; row += kBlockRows) {
      const int rows = std::min(kBlockRows, end - row);
      pack_tiles(scratch.dy.as<float>(), std::span(dy_rows_).subspan(first, depth), row, rows);
      for (int panel = 0; panel < scratch.x.count(); ++panel) {
        float* out = &dw.row(row)[panel * kPanelWidth];
        multiply_panel<true>({.left = scratch.dy.as<float>(),
                              .panel = scratch.x.at(0, panel),
                              .depth = depth,
                              .out = out,
                              .out_stride = dw.stride,
                              .width = scratch.x.panel_width(panel),
                              .base = out,
                              .base_stride = dw.stride},
                             rows);
      }
    }
  }

  Team team_;
  std::vector<Scratch> scratch_;  // one for each worker
  std::vector<const float*> dy_rows_, x_rows_;
};

}  // namespace

std::unique_ptr<ProductKernels> new_products(Team team) { return std::make_unique<Products>(team); }

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_products);
std::unique_ptr<ProductKernels> make_products(Team team) {
  return HWY_DYNAMIC_DISPATCH(new_products)(team);
}
}  // namespace regard::cpu
#endif
