#include "backend/cpu/matmul/low_precision.h"

#if defined(__x86_64__)
#include <array>
#include <vector>

#include "backend/cpu/matmul/bf16_avx512.h"
#include "backend/cpu/matmul/factor_rows.h"

namespace regard::cpu {
namespace {

constexpr int kMostDepth = 512;  // panel depth per block, in words: an eighth of an L2 cache
constexpr int kStripWidth = 48;  // weight-gradient outputs per block: whole vectors and tiles

struct Bf16Matrix final : BandedMatrix {
  void pack_band(Tensor weight, int first_row) override {
    static_assert(kBandRows == bf16::kWidth);
    const Tensor band = weight.slice_rows(first_row, std::min(kBandRows, weight.rows - first_row));
    if (pass == Pass::forward) return bf16::transpose_rows(panels.at(first_row / kBandRows), band);
    std::array<const float*, kBandRows> rows{};
    for (int r = 0; r < band.rows; ++r) rows[r] = band.row(r);
    for (int panel = 0; panel < panels.count(); ++panel) {
      bf16::pair_rows(panels.at(panel, first_row / 2), bf16::kWidth,
                      std::span(rows).first(band.rows), panel * bf16::kWidth,
                      panels.width_of(panel));
    }
  }

  WordPanels panels;
  Pass pass = Pass::forward;
};

class Bf16Products final : public MatmulKernels {
 public:
  Bf16Products(const Team& team, std::unique_ptr<MatmulKernels> fp32)
      : team_(team), fp32_(std::move(fp32)), lefts_(team.size()) {}

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (weight.rows < kFewestRoundedOutputs) return fp32_->pack(packed, weight, pass);
    if (!packed) packed = std::make_unique<Bf16Matrix>();
    auto& w = static_cast<Bf16Matrix&>(*packed);
    const bool forward = pass == Pass::forward;
    w.pass = pass;
    w.panels.resize(divide_up(forward ? weight.cols : weight.rows, 2),
                    forward ? weight.rows : weight.cols, bf16::kWidth);
    team_.for_each(divide_up(weight.rows, BandedMatrix::kBandRows), int64_t{weight.cols} * 8,
                   [&](int band) { w.pack_band(weight, band * BandedMatrix::kBandRows); });
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& packed, Tensor bias) override {
    const auto* w = dynamic_cast<const Bf16Matrix*>(&packed);
    if (w == nullptr) return fp32_->multiply(y, x, packed, bias);
    multiply_onto(y, x, w->panels, bias.repeated(y.rows));
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& packed) override {
    const auto* w = dynamic_cast<const Bf16Matrix*>(&packed);
    if (w == nullptr) return fp32_->multiply_add(y, x, packed);
    multiply_onto(y, x, w->panels, y);
  }

  // The inner dimension runs over the rows of all the terms, so a word holds two rows. Each
  // operand is read once, and rounded straight into the layout that the inner loop wants.
  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    if (dw.rows < kFewestRoundedOutputs) return fp32_->add_weight_gradient(dw, uses);
    factors_.assign(uses);
    const size_t rows = factors_.x.size();
    if (rows == 0) return;
    const size_t most = round_up<size_t>(divide_up(rows, divide_up<size_t>(rows, kMostDepth)), 2);
    for (size_t first = 0; first < rows; first += most) {
      const size_t count = std::min(most, rows - first);
      add_gradient_terms(dw, std::span(factors_.dy).subspan(first, count),
                         std::span(factors_.x).subspan(first, count));
    }
  }

 private:
  using Rows = std::span<const float* const>;

  void multiply_onto(Tensor y, Tensor x, const WordPanels& w, Tensor base) {
    const int most_depth = round_up(divide_up(w.depth, divide_up(w.depth, kMostDepth)), kLineWords);
    const int stride = most_depth + kLineWords;  // or a tile's rows would share cache sets
    for (Buffer& left : lefts_) left.reserve<Word>(size_t{kMostPatchRows} * stride);
    each_patch(team_, y.rows, w, [&](const Patch& patch) {
      auto* left = lefts_[patch.panels.worker].as<Word>();
      for (int k = 0; k < w.depth; k += most_depth) {
        const int depth = std::min(most_depth, w.depth - k);
        for (int r = 0; r < patch.rows; ++r) {
          bf16::round_row(left + ptrdiff_t{r} * stride,
                          x.row(patch.first_row + r) + ptrdiff_t{2} * k,
                          std::min(2 * depth, x.cols - 2 * k));
        }
        const Tensor earlier = k == 0 ? base : y;
        for (int panel = patch.panels.begin; panel < patch.panels.end; ++panel) {
          const int column = panel * bf16::kWidth;
          const bool last = panel + 1 == patch.panels.end;
          bf16::multiply(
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
               .base_stride = earlier.stride});
        }
      }
    });
  }

  // The workers share the packed x, and each owns some rows of dw.
  void add_gradient_terms(Tensor dw, Rows dy, Rows x) {
    const int depth = divide_up(static_cast<int>(x.size()), 2);
    x_.resize(depth, dw.cols, bf16::kWidth);
    team_.for_each(x_.count(), int64_t{depth} * 16, [&](int panel) {
      bf16::pair_rows(x_.at(panel), bf16::kWidth, x, panel * bf16::kWidth, x_.width_of(panel));
    });
    for (Buffer& left : lefts_) left.reserve<Word>(static_cast<size_t>(depth) * kStripWidth);
    const int64_t cost = int64_t{depth} * x_.count() * 2 * kLineWords;
    team_.parallel_for(divide_up(dw.rows, kLineWords), cost, [&](Share share) {
      auto* left = lefts_[share.worker].as<Word>();
      const int end = std::min(dw.rows, share.end * kLineWords);
      for (int row = share.begin * kLineWords; row < end; row += kStripWidth) {
        const int rows = std::min(kStripWidth, end - row);
        bf16::pair_rows(left, kStripWidth, dy, row, rows);
        for (int panel = 0; panel < x_.count(); ++panel) {
          float* out = dw.row(row) + ptrdiff_t{panel} * bf16::kWidth;
          bf16::multiply({.left = left,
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
                          .base_stride = dw.stride});
        }
      }
    });
  }

  Team team_;
  std::unique_ptr<MatmulKernels> fp32_;
  std::vector<Buffer> lefts_;  // one for each worker
  WordPanels x_;
  FactorRows factors_;
};

}  // namespace

std::unique_ptr<MatmulKernels> make_bf16_products(const Team& team,
                                                  std::unique_ptr<MatmulKernels> fp32) {
  return std::make_unique<Bf16Products>(team, std::move(fp32));
}

}  // namespace regard::cpu
#endif
