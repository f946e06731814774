#include "backend/cpu/matmul/low_precision.h"

#if defined(__x86_64__)
#include "backend/cpu/matmul/int16_kernels.h"
#include "backend/cpu/matmul/rounded_products.h"

namespace regard::cpu {
namespace {

template <auto kMultiply, int kPanelWidth = int16::kAvx2Width, int kStrip = 24>
struct Int16 {
  static constexpr bool kIsFloating = false;
  static constexpr int kWidth = kPanelWidth, kMostDepth = int16::kMostDepth;
  static constexpr int kMostGradientRows = 384, kStripWidth = kStrip, kRowsToWorker = 24;

  static void pack_band(RoundedMatrix& w, Tensor band, int first_row) {
    if (w.pass == Pass::backward)
      return int16::pair_weight_rows(w.panels, first_row / 2, band, &w.term_scales[first_row]);
    for (int row = 0; row < band.rows; row += kWidth) {
      int16::transpose_weight_rows(w.panels.at((first_row + row) / kWidth), kWidth,
                                   band.slice_rows(row, std::min(kWidth, band.rows - row)),
                                   &w.column_scales[first_row + row]);
    }
  }
  static constexpr auto round_row = int16::round_row;
  static constexpr auto pair_rows = int16::pair_rows;
  static constexpr auto multiply = kMultiply;
};

using Avx512 = Int16<int16::multiply_with_avx512, int16::kAvx512Width, 48>;
using AvxVnni = Int16<int16::multiply_with_vnni>;
using Avx2 = Int16<int16::multiply>;

}  // namespace

std::unique_ptr<MatmulKernels> make_int16_products(const Team& team, std::string_view kernel,
                                                   std::unique_ptr<MatmulKernels> fp32) {
  if (kernel == "avx512_vnni")
    return std::make_unique<RoundedProducts<Avx512>>(team, std::move(fp32));
  if (kernel == "avx_vnni")
    return std::make_unique<RoundedProducts<AvxVnni>>(team, std::move(fp32));
  return std::make_unique<RoundedProducts<Avx2>>(team, std::move(fp32));
}

}  // namespace regard::cpu
#endif
