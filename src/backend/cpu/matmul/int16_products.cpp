#include "backend/cpu/matmul/low_precision.h"

#if defined(__x86_64__)
#include "backend/cpu/matmul/int16_avx2.h"
#include "backend/cpu/matmul/rounded_products.h"

namespace regard::cpu {
namespace {

template <auto kMultiply>
struct Int16 {
  static constexpr int kWidth = int16::kWidth, kMostDepth = int16::kMostDepth;
  static constexpr int kMostGradientRows = 384, kStripWidth = 24, kRowsToWorker = 24;

  static void pack_band(RoundedMatrix& w, Tensor band, int first_row) {
    if (w.pass == Pass::backward)
      return int16::pair_weight_rows(w.panels, first_row / 2, band, &w.term_scales[first_row]);
    for (int row = 0; row < band.rows; row += kWidth) {
      int16::transpose_weight_rows(w.panels.at((first_row + row) / kWidth),
                                   band.slice_rows(row, std::min(kWidth, band.rows - row)),
                                   &w.column_scales[first_row + row]);
    }
  }
  static constexpr auto round_row = int16::round_row;
  static constexpr auto pair_rows = int16::pair_rows;
  static constexpr auto multiply = kMultiply;
};

}  // namespace

std::unique_ptr<MatmulKernels> make_int16_products(const Team& team, bool has_vnni,
                                                   std::unique_ptr<MatmulKernels> fp32) {
  if (has_vnni)
    return std::make_unique<RoundedProducts<Int16<int16::multiply_with_vnni>>>(team,
                                                                               std::move(fp32));
  return std::make_unique<RoundedProducts<Int16<int16::multiply>>>(team, std::move(fp32));
}

}  // namespace regard::cpu
#endif
