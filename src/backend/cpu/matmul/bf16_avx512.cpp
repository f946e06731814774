#include "backend/cpu/matmul/bf16_avx512.h"

#if defined(__x86_64__)
#include <hwy/base.h>
#include <hwy/detect_compiler_arch.h>
#include <immintrin.h>

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512vl,avx512bf16")
namespace regard::cpu::bf16 {
namespace {

constexpr int kLanes = 16;
constexpr int kVectors = 4;
constexpr int kTileRows = 6;
using Words = Word __attribute__((vector_size(64)));
using Floats = float __attribute__((vector_size(64)));
using Sums = Floats;

inline Sums dot(Sums sums, Words panel, Words left) {
  return _mm512_dpbf16_ps(sums, reinterpret_cast<__m512bh>(panel),
                          reinterpret_cast<__m512bh>(left));
}
inline Floats finish(Sums sums, const PanelProduct& /*p*/, int /*row*/, int /*column*/) {
  return sums;
}

#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
static_assert(kPanelWidth == kWidth);

// Up to 16 values, and zeros after them.
inline __m512 load(const float* row, int first, int count) {
  if (count >= kLanes) return _mm512_loadu_ps(row + first);
  return count > 0 ? _mm512_maskz_loadu_ps((1U << count) - 1, row + first) : _mm512_setzero_ps();
}

inline __m512i rounded(__m512 low, __m512 high) {
  return reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(high, low));
}

inline __m512i neighbours(const float* row, int first, int count) {
  return rounded(load(row, first, count), load(row, first + kLanes, count - kLanes));
}

// Transposes 16 x 16 words: four perfect shuffles swap the row and column bits of each index.
inline void transpose(__m512i (&square)[kLanes]) {
  const __m512i lower = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i upper = _mm512_add_epi32(lower, _mm512_set1_epi32(8));
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    __m512i next[kLanes];
#pragma GCC unroll 8
    for (ptrdiff_t i = 0; i < 8; ++i) {
      next[2 * i] = _mm512_permutex2var_epi32(square[i], lower, square[i + 8]);
      next[2 * i + 1] = _mm512_permutex2var_epi32(square[i], upper, square[i + 8]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) square[i] = next[i];
  }
}

}  // namespace

void round_row(Word* to, const float* from, int count) {
  for (int i = 0; i < count; i += 2 * kLanes) {
    _mm512_store_si512(to + i / 2, neighbours(from, i, count - i));
  }
}

void pair_rows(Word* to, int stride, std::span<const float* const> rows, int first, int count) {
  constexpr size_t kAhead = 12;  // rows are too far apart for the hardware prefetcher
  const __m512i interleaving =
      _mm512_mullo_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         _mm512_set1_epi32(0x10001));
  const __m512i order = _mm512_add_epi32(interleaving, _mm512_set1_epi32(kLanes << 16));
  for (size_t r = 0; r < rows.size(); r += 2, to += stride) {
    const bool alone = r + 1 == rows.size();
    const bool fetches = r + kAhead + 1 < rows.size();
    for (int c = 0; c < stride; c += kLanes) {
      if (fetches && c < count) {
        __builtin_prefetch(rows[r + kAhead] + first + c);
        __builtin_prefetch(rows[r + kAhead + 1] + first + c);
      }
      const __m512 odd = alone ? _mm512_setzero_ps() : load(rows[r + 1], first + c, count - c);
      _mm512_store_si512(to + c, _mm512_permutexvar_epi16(
                                     order, rounded(load(rows[r], first + c, count - c), odd)));
    }
  }
}

void transpose_rows(Word* panel, Tensor rows) {
  const int depth = divide_up(rows.cols, 2);
  for (int first = 0; first < kWidth; first += kLanes) {
    for (int k = 0; k < depth; k += kLanes) {
      __m512i square[kLanes];
#pragma GCC unroll 16
      for (int r = 0; r < kLanes; ++r) {
        square[r] = first + r < rows.rows
                        ? neighbours(rows.row(first + r), 2 * k, rows.cols - 2 * k)
                        : _mm512_setzero_si512();
      }
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        if (k + i < depth) _mm512_store_si512(panel + ptrdiff_t{k + i} * kWidth + first, square[i]);
      }
    }
  }
}

void multiply(const PanelProduct& product) { multiply_panel(product); }

}  // namespace regard::cpu::bf16
HWY_POP_ATTRIBUTES
#endif
