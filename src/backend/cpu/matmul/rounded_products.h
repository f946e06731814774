// Matmuls whose operands are rounded to 16 bits, two to a word. A Format has:
//
//   kIsFloating            whether each number has its own exponent
//   kWidth, kMostDepth     of a panel, and of a block of it in words
//   kMostGradientRows      the terms of a weight's gradient in a block
//   kStripWidth            its outputs in a block: whole vectors and tiles
//   kRowsToWorker          the fewest of those that a worker takes
//   pack_band, round_row, pair_rows and multiply, as in int16_kernels.h; bf16 needs no scales
#pragma once

#include <array>
#include <vector>

#include "backend/cpu/matmul/factor_rows.h"
#include "backend/cpu/matmul/low_precision.h"

namespace regard::cpu {

struct RoundedMatrix : BandedMatrix {
  WordPanels panels;
  std::vector<float> term_scales, column_scales;  // 1 unless the format sets them
  Pass pass = Pass::forward;
};

template <class Format>
class RoundedProducts final : public MatmulKernels {
 public:
  RoundedProducts(const Team& team, std::unique_ptr<MatmulKernels> fp32)
      : team_(team), fp32_(std::move(fp32)), lefts_(team.size()) {}

  MatmulKernels& floating() override { return Format::kIsFloating ? *this : *fp32_; }

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (weight.rows < kFewestRoundedOutputs) return fp32_->pack(packed, weight, pass);
    if (!packed) packed = std::make_unique<Matrix>();
    auto& w = static_cast<Matrix&>(*packed);
    const bool forward = pass == Pass::forward;
    w.pass = pass;
    w.panels.resize(divide_up(forward ? weight.cols : weight.rows, 2),
                    forward ? weight.rows : weight.cols, Format::kWidth);
    w.term_scales.resize(2 * static_cast<size_t>(w.panels.depth), 1);
    w.column_scales.resize(round_up(w.panels.width, Format::kWidth), 1);
    team_.for_each(divide_up(weight.rows, BandedMatrix::kBandRows), int64_t{weight.cols} * 8,
                   [&](int band) { w.pack_band(weight, band * BandedMatrix::kBandRows); });
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& packed, Tensor bias) override {
    const auto* w = dynamic_cast<const Matrix*>(&packed);
    if (w == nullptr) return fp32_->multiply(y, x, packed, bias);
    multiply_onto(y, x, *w, bias.repeated(y.rows));
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& packed) override {
    const auto* w = dynamic_cast<const Matrix*>(&packed);
    if (w == nullptr) return fp32_->multiply_add(y, x, packed);
    multiply_onto(y, x, *w, y);
  }

  // The inner dimension runs over the rows of all the terms, so a word holds two rows. Each
  // operand is read once, and rounded straight into the layout that the inner loop wants.
  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    if (dw.rows < kFewestRoundedOutputs) return fp32_->add_weight_gradient(dw, uses);
    factors_.assign(uses);
    const size_t rows = factors_.x.size();
    if (rows == 0) return;
    const size_t blocks = divide_up<size_t>(rows, Format::kMostGradientRows);
    const size_t most = round_up<size_t>(divide_up(rows, blocks), 2);
    for (size_t first = 0; first < rows; first += most) {
      const size_t count = std::min(most, rows - first);
      add_gradient_terms(dw, std::span(factors_.dy).subspan(first, count),
                         std::span(factors_.x).subspan(first, count));
    }
  }

 private:
  using Rows = std::span<const float* const>;
  static constexpr int kMostDepth = Format::kMostDepth, kStripWidth = Format::kStripWidth;

  struct Matrix final : RoundedMatrix {
    void pack_band(Tensor weight, int first_row) override {
      const int rows = std::min(kBandRows, weight.rows - first_row);
      Format::pack_band(*this, weight.slice_rows(first_row, rows), first_row);
    }
  };

  void multiply_onto(Tensor y, Tensor x, const Matrix& matrix, Tensor base) {
    const WordPanels& w = matrix.panels;
    const int most_depth = round_up(divide_up(w.depth, divide_up(w.depth, kMostDepth)), kLineWords);
    const int stride = most_depth + kLineWords;  // or a tile's rows would share cache sets
    for (Buffer& left : lefts_) left.reserve<Word>(size_t{kMostPatchRows} * stride);
    each_patch(team_, y.rows, w, [&](const Patch& patch) {
      auto* left = lefts_[patch.panels.worker].as<Word>();
      std::array<RowScale, kMostPatchRows> scales;
      for (int k = 0; k < w.depth; k += most_depth) {
        const int depth = std::min(most_depth, w.depth - k);
        for (int r = 0; r < patch.rows; ++r) {
          scales[r].scale = Format::round_row(
              left + ptrdiff_t{r} * stride, x.row(patch.first_row + r) + ptrdiff_t{2} * k,
              matrix.term_scales.data() + ptrdiff_t{2} * k, std::min(2 * depth, x.cols - 2 * k));
        }
        const Tensor earlier = k == 0 ? base : y;
        for (int panel = patch.panels.begin; panel < patch.panels.end; ++panel) {
          const int column = panel * Format::kWidth;
          const bool last = panel + 1 == patch.panels.end;
          Format::multiply(
              {.left = left,
               .row_stride = stride,
               .panel = w.at(panel, k),
               .next_panel = !last ? w.at(panel + 1, k)
                                   : w.at(patch.panels.begin, k + depth < w.depth ? k + depth : k),
               .rows = patch.rows,
               .depth = depth,
               .width = w.width_of(panel),
               .out = y.row(patch.first_row) + column,
               .out_stride = y.stride,
               .base = earlier ? earlier.row(patch.first_row) + column : nullptr,
               .base_stride = earlier.stride,
               .row_scales = scales.data(),
               .column_scales = &matrix.column_scales[column]});
        }
      }
    });
  }

  // The workers share the packed x, and each owns some rows of dw.
  void add_gradient_terms(Tensor dw, Rows dy, Rows x) {
    const int depth = divide_up(static_cast<int>(x.size()), 2);
    x_.resize(depth, dw.cols, Format::kWidth);
    x_scales_.resize(static_cast<size_t>(x_.count()) * Format::kWidth);
    team_.for_each(x_.count(), int64_t{depth} * Format::kWidth / 4, [&](int panel) {
      Format::pair_rows(x_.at(panel), Format::kWidth, x, panel * Format::kWidth, x_.width_of(panel),
                        &x_scales_[static_cast<size_t>(panel) * Format::kWidth]);
    });
    for (Buffer& left : lefts_) left.reserve<Word>(static_cast<size_t>(depth) * kStripWidth);
    const int64_t cost = int64_t{depth} * x_.count() * 2 * Format::kRowsToWorker;
    team_.parallel_for(divide_up(dw.rows, Format::kRowsToWorker), cost, [&](Share share) {
      auto* left = lefts_[share.worker].as<Word>();
      const int end = std::min(dw.rows, share.end * Format::kRowsToWorker);
      for (int row = share.begin * Format::kRowsToWorker; row < end; row += kStripWidth) {
        const int rows = std::min(kStripWidth, end - row);
        std::array<float, kStripWidth> found{};
        Format::pair_rows(left, kStripWidth, dy, row, rows, found.data());
        std::array<RowScale, kStripWidth> scales;
        for (int r = 0; r < rows; ++r) scales[r].scale = found[r];
        for (int panel = 0; panel < x_.count(); ++panel) {
          float* out = dw.row(row) + ptrdiff_t{panel} * Format::kWidth;
          Format::multiply(
              {.left = left,
               .row_stride = 1,
               .depth_stride = kStripWidth,
               .panel = x_.at(panel),
               .next_panel = x_.at((panel + 1) % x_.count()),
               .rows = rows,
               .depth = depth,
               .width = x_.width_of(panel),
               .out = out,
               .out_stride = dw.stride,
               .base = out,
               .base_stride = dw.stride,
               .row_scales = scales.data(),
               .column_scales = &x_scales_[static_cast<size_t>(panel) * Format::kWidth]});
        }
      }
    });
  }

  Team team_;
  std::unique_ptr<MatmulKernels> fp32_;
  std::vector<Buffer> lefts_;  // one for each worker
  WordPanels x_;
  std::vector<float> x_scales_;
  FactorRows factors_;
};

}  // namespace regard::cpu
