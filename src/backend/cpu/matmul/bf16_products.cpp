#include "backend/cpu/matmul/low_precision.h"

#if defined(__x86_64__)
#include <array>

#include "backend/cpu/matmul/bf16_avx512.h"
#include "backend/cpu/matmul/rounded_products.h"

namespace regard::cpu {
namespace {

struct Bf16 {
  static constexpr bool kIsFloating = true;
  static constexpr int kWidth = bf16::kWidth;
  static constexpr int kMostDepth = 512;  // an eighth of an L2 cache
  static constexpr int kMostGradientRows = 512, kStripWidth = 48, kRowsToWorker = kLineWords;

  static void pack_band(RoundedMatrix& w, Tensor band, int first_row) {
    static_assert(BandedMatrix::kBandRows == kWidth);
    if (w.pass == Pass::forward) return bf16::transpose_rows(w.panels.at(first_row / kWidth), band);
    std::array<const float*, BandedMatrix::kBandRows> rows{};
    for (int r = 0; r < band.rows; ++r) rows[r] = band.row(r);
    for (int panel = 0; panel < w.panels.count(); ++panel) {
      bf16::pair_rows(w.panels.at(panel, first_row / 2), kWidth, std::span(rows).first(band.rows),
                      panel * kWidth, w.panels.width_of(panel));
    }
  }
  static float round_row(Word* to, const float* from, const float* /*scales*/, int count) {
    bf16::round_row(to, from, count);
    return 1;
  }
  static void pair_rows(Word* to, int stride, std::span<const float* const> rows, int first,
                        int count, float* /*scales*/) {
    bf16::pair_rows(to, stride, rows, first, count);
  }
  static constexpr auto multiply = bf16::multiply;
};

}  // namespace

std::unique_ptr<MatmulKernels> make_bf16_products(const Team& team,
                                                  std::unique_ptr<MatmulKernels> fp32) {
  return std::make_unique<RoundedProducts<Bf16>>(team, std::move(fp32));
}

}  // namespace regard::cpu
#endif
