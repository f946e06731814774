#include "backend/cpu/matmul/int16_kernels.h"

#if defined(__x86_64__)
#include <hwy/base.h>
#include <hwy/detect_compiler_arch.h>
#include <immintrin.h>

#include <cmath>

// NOLINTBEGIN(readability-duplicate-include)
HWY_PUSH_ATTRIBUTES("avx512f,avx512vnni")
namespace regard::cpu::int16 {
namespace {
namespace wide {
constexpr int kLanes = 16, kVectors = 4, kTileRows = 6;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm512_dpwssd_epi32(__m512i(sums), __m512i(panel), __m512i(left)));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
static_assert(kPanelWidth == kAvx512Width);
}  // namespace wide
}  // namespace

void multiply_with_avx512(const PanelProduct& product) { wide::multiply_panel(product); }

}  // namespace regard::cpu::int16
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx2,fma,avxvnni")
namespace regard::cpu::int16 {
namespace {
namespace with_vnni {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 6;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm256_dpwssd_avx_epi32(__m256i(sums), __m256i(panel), __m256i(left)));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace with_vnni
}  // namespace

void multiply_with_vnni(const PanelProduct& product) { with_vnni::multiply_panel(product); }

}  // namespace regard::cpu::int16
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx2,fma")
namespace regard::cpu::int16 {
namespace {

constexpr int kLanes = 8, kVectors = 2, kTileRows = 6;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  sums = Sums(_mm256_add_epi32(__m256i(sums), _mm256_madd_epi16(__m256i(panel), __m256i(left))));
  asm volatile("" : "+x"(sums));  // or GCC multiplies ahead, and spills
  return sums;
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
// NOLINTEND(readability-duplicate-include)
static_assert(kPanelWidth == kAvx2Width);

constexpr float kLargest = 32'000;  // which leaves room for rounding
constexpr float kLargestWeight = 2047;
constexpr float kLargestSum = 0x1p31F / (kLargestWeight + 1) - 2 * kMostDepth;
constexpr float kTiny = 1e-30F;  // keeps a scale finite, and covers what underflows

// Zeros stand for the lanes from `count` on.
inline __m256 load(const float* from, int count) {
  if (count >= kLanes) return _mm256_loadu_ps(from);
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes));
}

inline void store(Word* to, __m256i words) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), words);
}

inline __m256 magnitude(__m256 x) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), x); }

inline __m256i pair(__m256 low, __m256 high) {
  return _mm256_blend_epi16(_mm256_cvtps_epi32(low),
                            _mm256_slli_epi32(_mm256_cvtps_epi32(high), 16), 0xAA);
}

// The largest magnitude and the sum of them all. The sum shows any NaN, which a maximum would hide.
struct Magnitudes {
  void add(__m256 x) {
    largest = _mm256_max_ps(largest, magnitude(x));
    sum += magnitude(x);
  }
  // The step between integers that keeps both within their limits.
  float scale(float most, float most_sum) const {
    float top = kTiny, total = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      top = std::max(top, largest[lane]);
      total += sum[lane];
    }
    return std::max(total / most_sum, top / most);
  }

  __m256 largest{}, sum{};
};

inline __m256i pair_neighbours(__m256 first, __m256 second) {
  const __m256i halves = _mm256_packs_epi32(_mm256_cvtps_epi32(first), _mm256_cvtps_epi32(second));
  return _mm256_permute4x64_epi64(halves, 0xD8);
}

inline void transpose(__m256i (&v)[kLanes]) {
  __m256i a[kLanes], b[kLanes];
  for (int i = 0; i < kLanes; i += 2) {
    a[i] = _mm256_unpacklo_epi32(v[i], v[i + 1]);
    a[i + 1] = _mm256_unpackhi_epi32(v[i], v[i + 1]);
  }
  for (int i = 0; i < kLanes; i += 2) {
    const int from = i / 4 * 4 + i % 4 / 2;
    b[i] = _mm256_unpacklo_epi64(a[from], a[from + 2]);
    b[i + 1] = _mm256_unpackhi_epi64(a[from], a[from + 2]);
  }
  for (int i = 0; i < 4; ++i) {
    v[i] = _mm256_permute2x128_si256(b[i], b[i + 4], 0x20);
    v[i + 4] = _mm256_permute2x128_si256(b[i], b[i + 4], 0x31);
  }
}

void find_weight_scales(Tensor rows, float* scales) {
  for (int r = 0; r < rows.rows; ++r) {
    Magnitudes found;
    for (int c = 0; c < rows.cols; c += kLanes) found.add(load(rows.row(r) + c, rows.cols - c));
    scales[r] = found.scale(kLargestWeight, HUGE_VALF);
  }
}

}  // namespace

void transpose_weight_rows(Word* panel, int width, Tensor rows, float* scales) {
  find_weight_scales(rows, scales);
  float inverses[kAvx512Width] = {};
  for (int r = 0; r < rows.rows; ++r) inverses[r] = 1 / scales[r];
  for (int c = 0; c < rows.cols; c += 2 * kLanes) {
    const int left = rows.cols - c, words = std::min(kLanes, divide_up(left, 2));
    for (int first = 0; first < width; first += kLanes) {
      __m256i block[kLanes];
      for (int r = 0; r < kLanes; ++r) {
        const float* from = rows.row(std::min(first + r, rows.rows - 1)) + c;
        block[r] = pair_neighbours(
            load(from, left) * inverses[first + r],
            load(from + std::min(kLanes, left), left - kLanes) * inverses[first + r]);
      }
      transpose(block);
      for (ptrdiff_t k = 0; k < words; ++k) store(panel + (c / 2 + k) * width + first, block[k]);
    }
  }
}

void pair_weight_rows(const WordPanels& panels, int depth, Tensor rows, float* scales) {
  find_weight_scales(rows, scales);
  const int width = panels.panel_width;
  for (int r = 0; r < rows.rows; r += 2) {
    const int next = std::min(r + 1, rows.rows - 1);
    const float low = 1 / scales[r], high = next > r ? 1 / scales[next] : 0;
    for (int panel = 0, c = 0; panel < panels.count(); ++panel) {
      Word* to = panels.at(panel, depth + r / 2);
      for (int i = 0; i < width; i += kLanes, c += kLanes) {
        const int left = rows.cols - c, at = std::min(c, rows.cols);
        store(to + i,
              pair(load(rows.row(r) + at, left) * low, load(rows.row(next) + at, left) * high));
      }
    }
  }
}

float round_row(Word* to, const float* from, const float* scales, int count) {
  alignas(32) float scaled[2 * (kMostDepth + kLanes)];
  const int padded = round_up(count, 2 * kLanes);
  Magnitudes found;
  for (int c = 0; c < padded; c += kLanes) {
    const int at = std::min(c, count);
    const __m256 x = load(from + at, count - c) * load(scales + at, count - c);
    _mm256_store_ps(scaled + c, x);
    found.add(x);
  }
  const float scale = found.scale(kLargest, kLargestSum), inverse = 1 / scale;
  for (int c = 0; c < padded; c += 2 * kLanes) {
    store(to + c / 2, pair_neighbours(_mm256_load_ps(scaled + c) * inverse,
                                      _mm256_load_ps(scaled + c + kLanes) * inverse));
  }
  return scale;
}

void pair_rows(Word* to, int stride, std::span<const float* const> rows, int first, int count,
               float* scales) {
  constexpr size_t kAhead = 8;
  std::fill_n(scales, stride, kTiny);
  for (size_t r = 0; r < rows.size(); ++r) {
    const float* ahead = rows[std::min(r + kAhead, rows.size() - 1)] + first;
    for (int c = 0; c < count; c += kLanes) {
      __builtin_prefetch(ahead + c);
      const __m256 x = load(rows[r] + first + c, count - c);
      _mm256_storeu_ps(scales + c, _mm256_fmadd_ps(x, x, _mm256_loadu_ps(scales + c)));
    }
  }
  for (int c = 0; c < stride; c += kLanes) {
    const __m256 scale = _mm256_sqrt_ps(_mm256_loadu_ps(scales + c)) / kLargest;
    const __m256 inverse = 1.0F / scale;
    _mm256_storeu_ps(scales + c, scale);
    const int at = first + std::min(c, count);
    for (size_t r = 0; r < rows.size(); r += 2) {
      const __m256 high = r + 1 < rows.size() ? load(rows[r + 1] + at, count - c) : __m256{};
      store(to + r / 2 * stride + c, pair(load(rows[r] + at, count - c) * inverse, high * inverse));
    }
  }
}

void multiply(const PanelProduct& product) { multiply_panel(product); }

}  // namespace regard::cpu::int16
HWY_POP_ATTRIBUTES
#endif
