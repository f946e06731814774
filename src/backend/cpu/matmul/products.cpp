// The fp32 matmuls. They are our own because oneDNN does not keep fp32 weights packed on
// AVX2, and there its order of summation changes with the number of rows.
#include <algorithm>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/matmul/factor_rows.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/matmul/products.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/matmul/packing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

struct Matrix final : BandedMatrix {
  void pack_band(Tensor weight, int first_row) override {
    const int end = std::min(weight.rows, first_row + kBandRows);
    if (pass == Pass::forward) {
      for (int row = first_row; row < end; row += kPanelWidth) {
        pack_columns(panels, row / kPanelWidth, weight);
      }
      return;
    }
    for (int row = first_row; row < end; row += kRowsPackedTogether) {
      pack_rows(panels, row, std::min(kRowsPackedTogether, end - row),
                [&](int k) HWY_ATTR { return weight.row(k); });
    }
  }

  Panels panels;
  Pass pass = Pass::forward;
};

class Products final : public MatmulKernels {
 public:
  explicit Products(const Team& team) : team_(team), scratch_(team.size()) {
    for (Scratch& scratch : scratch_) {
      scratch.tiles.reserve<float>(size_t{kBlockDepth} * kBlockRows);
    }
  }

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (!packed) packed = std::make_unique<Matrix>();
    auto& w = static_cast<Matrix&>(*packed);
    const bool forward = pass == Pass::forward;
    w.pass = pass;
    w.panels.resize(forward ? weight.cols : weight.rows, forward ? weight.rows : weight.cols);
    team_.for_each(divide_up(weight.rows, Matrix::kBandRows), int64_t{weight.cols} * 32,
                   [&](int band) { w.pack_band(weight, band * Matrix::kBandRows); });
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) override {
    multiply_onto(y, x, static_cast<const Matrix&>(w).panels, bias.repeated(y.rows));
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) override {
    multiply_onto(y, x, static_cast<const Matrix&>(w).panels, y);
  }

  // Each worker owns some rows of dw.
  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    factors_.assign(uses);
    for (Scratch& scratch : scratch_) scratch.x.resize(kBlockDepth, dw.cols);
    const int depth = static_cast<int>(factors_.x.size());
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
    Buffer tiles;
  };

  // y = base + x w. A task is one panel's columns for one block of rows, and a worker takes a run
  // of tasks: some panels when there are few rows, whole blocks when there are many.
  void multiply_onto(Tensor y, Tensor x, const Panels& w, Tensor base) const {
    if (y.rows == 0) return;
    const int block_rows = round_up(divide_up(y.rows, divide_up(y.rows, kBlockRows)), kTileRows);
    const int panels = w.count();
    const int64_t task_cost = int64_t{std::clamp(y.rows, 4, block_rows)} * w.depth;
    const int tasks = divide_up(y.rows, block_rows) * panels;
    team_.parallel_for(tasks, task_cost, [&](Share share) HWY_ATTR {
      for (int block = share.begin / panels; block * panels < share.end; ++block) {
        const int row = block * block_rows;
        const int rows = std::min(block_rows, y.rows - row);
        multiply_block(y.slice_rows(row, rows), x.slice_rows(row, rows), w,
                       base.slice_rows(row, rows),
                       {std::max(0, share.begin - block * panels),
                        std::min(panels, share.end - block * panels), share.worker});
      }
    });
  }

  void multiply_block(Tensor y, Tensor x, const Panels& w, Tensor base, Share panels) const {
    auto* tiles = scratch_[panels.worker].tiles.as<float>();
    for (int k = 0; k < w.depth; k += kBlockDepth, base = y) {
      pack_tiles(tiles, x.slice_cols(k, w.block_depth(k)));
      for (int panel = panels.begin; panel < panels.end; ++panel) {
        const int col = panel * kPanelWidth;
        multiply_panel({.left = tiles,
                        .panel = w.at(k, panel),
                        .depth = w.block_depth(k),
                        .out = y.row(0) + col,
                        .out_stride = y.stride,
                        .width = w.panel_width(panel),
                        .base = base ? base.row(0) + col : nullptr,
                        .base_stride = base.stride},
                       y.rows);
      }
    }
  }

  // Adds the terms [first, first + depth) of the inner dimension to rows [begin, end) of dw.
  void add_gradient_block(Tensor dw, int begin, int end, int first, int depth,
                          Scratch& scratch) const {
    scratch.x.resize(depth, dw.cols);
    for (int k = 0; k < depth; k += kRowsPackedTogether) {
      pack_rows(scratch.x, k, std::min(kRowsPackedTogether, depth - k),
                [&](int i) HWY_ATTR { return factors_.x[first + i]; });
    }
    for (int row = begin; row < end; row += kBlockRows) {
      const int rows = std::min(kBlockRows, end - row);
      pack_transposed_tiles(scratch.tiles.as<float>(), std::span(factors_.dy).subspan(first, depth),
                            row, rows);
      for (int panel = 0; panel < scratch.x.count(); ++panel) {
        float* out = dw.row(row) + ptrdiff_t{panel} * kPanelWidth;
        multiply_panel({.left = scratch.tiles.as<float>(),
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
  FactorRows factors_;
};

}  // namespace

std::unique_ptr<MatmulKernels> new_products(const Team& team) {
  return std::make_unique<Products>(team);
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_products);
std::unique_ptr<MatmulKernels> make_products(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_products)(team);
}
}  // namespace regard::cpu
#endif
