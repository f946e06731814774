#include "backend/cpu/matmul/low_precision.h"

#include <atomic>
#include <cstring>
#include <vector>

#include "backend/cpu/convert.h"
#include "tensor/int8.h"

namespace regard::cpu {
namespace {

constexpr int kWordsInBlock = Narrow::kBlock / 4;

struct Int8Matrix final : PackedMatrix {
  WordPanels panels;
  std::vector<float> scales;            // padded like the panels
  std::atomic<bool> is_narrow = false;  // and the kernel has a use for that
  WordPanels offsets;
};

using Four = Word __attribute__((vector_size(16)));

// Four columns of a panel, from four rows of words.
void transpose_four(Word* to, ptrdiff_t stride, const Word* const (&rows)[4], int depth,
                    Word flip) {
  int k = 0;
  for (; k + 4 <= depth; k += 4) {
    Four in[4];
    for (int r = 0; r < 4; ++r) std::memcpy(&in[r], rows[r] + k, sizeof(Four));
    const Four low02 = __builtin_shufflevector(in[0], in[2], 0, 4, 1, 5) ^ flip;
    const Four low13 = __builtin_shufflevector(in[1], in[3], 0, 4, 1, 5) ^ flip;
    const Four high02 = __builtin_shufflevector(in[0], in[2], 2, 6, 3, 7) ^ flip;
    const Four high13 = __builtin_shufflevector(in[1], in[3], 2, 6, 3, 7) ^ flip;
    const auto store = [&](int i, Four words) {
      std::memcpy(to + (k + i) * stride, &words, sizeof(Four));
    };
    store(0, __builtin_shufflevector(low02, low13, 0, 4, 1, 5));
    store(1, __builtin_shufflevector(low02, low13, 2, 6, 3, 7));
    store(2, __builtin_shufflevector(high02, high13, 0, 4, 1, 5));
    store(3, __builtin_shufflevector(high02, high13, 2, 6, 3, 7));
  }
  for (; k < depth; ++k) {
    for (int r = 0; r < 4; ++r) to[k * stride + r] = rows[r][k] ^ flip;
  }
}

class Int8Products final : public MatmulKernels {
 public:
  Int8Products(const Team& team, const Int8Kernel& kernel, std::unique_ptr<MatmulKernels> real)
      : team_(team), kernel_(kernel), real_(std::move(real)), lefts_(team.size()) {}

  MatmulKernels& floating() override { return real_->floating(); }

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (weight.type != DType::i8) return real_->pack(packed, weight, pass);
    assert(pass == Pass::forward);
    pack_int8(packed, weight, weight.rows, [](int r) { return r; });
  }

  void pack_int8_rows(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Tensor index) override {
    pack_int8(packed, weight, index.rows, [=](int r) { return index.index(r); });
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& packed, Tensor bias) override {
    const auto* w = dynamic_cast<const Int8Matrix*>(&packed);
    if (w == nullptr) return real_->multiply(y, x, packed, bias);
    multiply_onto(y, x, *w, bias.repeated(y.rows));
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& packed) override {
    const auto* w = dynamic_cast<const Int8Matrix*>(&packed);
    if (w == nullptr) return real_->multiply_add(y, x, packed);
    multiply_onto(y, x, *w, y);
  }

  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    real_->add_weight_gradient(dw, uses);
  }

 private:
  // A scale of zero stands for a row of zeros.
  void pack_int8(std::unique_ptr<PackedMatrix>& packed, Tensor weight, int outputs,
                 const auto& row_of) const {
    if (!packed) packed = std::make_unique<Int8Matrix>();
    auto& w = static_cast<Int8Matrix&>(*packed);
    const int width = kernel_.panel_width;
    const int depth = divide_up(weight.cols, 4);
    w.panels.resize(round_up(depth, kWordsInBlock), outputs, width);
    w.is_narrow = kernel_.narrow.multiply != nullptr;
    if (w.is_narrow) w.offsets.resize(w.panels.depth / kWordsInBlock, outputs, width);
    w.scales.resize(round_up(outputs, width));
    team_.for_each(w.panels.count(), int64_t{w.panels.depth} * width, [&](int panel) {
      for (int c = 0; c < width; c += 4) {
        const Word* rows[4];
        for (int i = 0; i < 4; ++i) {
          const int output = panel * width + c + i;
          const int row = output < outputs ? row_of(output) : -1;
          rows[i] = reinterpret_cast<const Word*>(weight.address(std::max(row, 0)));
          w.scales[output] = row < 0 ? 0 : weight.scale(row);
        }
        transpose_four(w.panels.at(panel) + c, width, rows, depth, kernel_.flip);
      }
      std::fill(w.panels.at(panel, depth), w.panels.at(panel + 1), 0);
      if (w.is_narrow &&
          !kernel_.narrow.find_offsets(w.offsets.at(panel), w.panels.at(panel), w.panels.depth))
        w.is_narrow = false;
    });
  }

  void multiply_onto(Tensor y, Tensor x, const Int8Matrix& w, Tensor base) {
    const WordPanels& panels = w.panels;
    const int stride =
        round_up(panels.depth * (kernel_.widen != nullptr ? 2 : 1), kLineWords) + kLineWords;
    const bool is_narrow = w.is_narrow;
    const auto multiply = is_narrow ? kernel_.narrow.multiply : kernel_.multiply;
    for (Buffer& left : lefts_) left.reserve<Word>(size_t{kMostPatchRows} * stride);
    each_patch(team_, y.rows, panels, [&](const Patch& patch) {
      auto* left = lefts_[patch.panels.worker].as<Word>();
      RowScale scales[kMostPatchRows];
      for (int r = 0; r < patch.rows; ++r) {
        Word* row = left + ptrdiff_t{r} * stride;
        std::fill_n(row + panels.depth - kWordsInBlock, kWordsInBlock, 0);
        scales[r] =
            round_to_int8(reinterpret_cast<int8_t*>(row), x.row(patch.first_row + r), x.cols);
        for (int k = 0, end = is_narrow ? panels.depth : 0; k < end; ++k) row[k] ^= 0x80808080;
        if (kernel_.widen != nullptr) scales[r].sum = kernel_.widen(row, panels.depth);
      }
      for (int panel = patch.panels.begin; panel < patch.panels.end; ++panel) {
        const int column = panel * panels.panel_width;
        multiply({.left = left,
                  .row_stride = stride,
                  .panel = panels.at(panel),
                  .next_panel = panels.at(std::min(panel + 1, patch.panels.end - 1)),
                  .rows = patch.rows,
                  .depth = panels.depth,
                  .width = panels.width_of(panel),
                  .out = y.row(patch.first_row) + column,
                  .out_stride = y.stride,
                  .base = base ? base.row(patch.first_row) + column : nullptr,
                  .base_stride = base.stride,
                  .row_scales = scales,
                  .column_scales = &w.scales[column],
                  .offsets = is_narrow ? w.offsets.at(panel) : nullptr});
      }
    });
  }

  Team team_;
  Int8Kernel kernel_;
  std::unique_ptr<MatmulKernels> real_;
  std::vector<Buffer> lefts_;  // one for each worker
};

}  // namespace

std::unique_ptr<MatmulKernels> with_int8(const Team& team, const Int8Kernel& kernel,
                                         std::unique_ptr<MatmulKernels> real) {
  return std::make_unique<Int8Products>(team, kernel, std::move(real));
}

}  // namespace regard::cpu
