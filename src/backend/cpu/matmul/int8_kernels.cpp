#include "backend/cpu/matmul/low_precision.h"

#include <hwy/base.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#if defined(__linux__)
#include <sys/auxv.h>
#endif
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#include "tensor/int8.h"

// NOLINTBEGIN(readability-duplicate-include)
namespace regard::cpu {
namespace {

namespace portable {
constexpr int kLanes = 4, kVectors = 2, kTileRows = 2;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  for (int shift = 0; shift < 32; shift += 8) {
    sums += (Sums(panel << shift) >> 24) * (Sums(left << shift) >> 24);
  }
  return sums;
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace portable

#if defined(__x86_64__)
HWY_PUSH_ATTRIBUTES("avx2")
namespace avx2 {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 4;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
// Two products are added in 16 bits, with saturation. Moving the left side's signs to the weights
// keeps that sum within 2 * 127 * 127.
inline Sums dot(Sums sums, Words panel, Words left) {
  const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(__m256i(left)),
                                             _mm256_sign_epi8(__m256i(panel), __m256i(left)));
  return sums + Sums(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx2

// For narrow weights. The left side has 128 added, so no sign need move, and a block's products are
// added in 16 bits that may wrap. They start from an offset, which takes that 128 away again.
namespace avx2_narrow {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 3, kPanelWidth = kVectors * kLanes;
constexpr int kBlockWords = Narrow::kBlock / 4;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
static_assert(kPanelWidth == avx2::kPanelWidth);

inline __m256i load(const Word* words) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(words));
}

bool find_offsets(Word* offsets, const Word* panel, int depth) {
  const __m256i ones = _mm256_set1_epi8(1), zero = _mm256_setzero_si256();
  __m256i pairs = zero, sums = zero;
  for (ptrdiff_t k = 0; k < depth; k += kBlockWords) {
    for (ptrdiff_t column = 0; column < kPanelWidth; column += kLanes, offsets += kLanes) {
      __m256i sum = zero, size = zero;
      for (ptrdiff_t i = 0; i < kBlockWords; ++i) {
        const __m256i weights = load(panel + (k + i) * kPanelWidth + column);
        const __m256i pair = _mm256_maddubs_epi16(_mm256_abs_epi8(weights), ones);
        pairs = _mm256_max_epi16(pairs, pair);
        size = _mm256_add_epi16(size, pair);
        sum = _mm256_sub_epi16(sum, _mm256_maddubs_epi16(ones, weights));
      }
      sums = _mm256_max_epi16(sums, size);
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(offsets), _mm256_slli_epi16(sum, 7));
    }
  }
  return _mm256_movemask_epi8(_mm256_cmpgt_epi16(pairs, _mm256_set1_epi16(Narrow::kMostInPair)) |
                              _mm256_cmpgt_epi16(sums, _mm256_set1_epi16(Narrow::kMostInSum))) == 0;
}

template <int kRows, int kUsed>
[[gnu::always_inline]] inline void add_products(Sums (&sums)[kRows][kUsed], const PanelProduct& p,
                                                const Word* left, const Word* upcoming) {
  const ptrdiff_t row_stride = p.row_stride;
  const Word* offsets = p.offsets;
  const Word* const end = p.panel + ptrdiff_t{p.depth} * kPanelWidth;
  for (const Word* panel = p.panel; panel != end; offsets += kPanelWidth) {
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += kPanelWidth;
    __m256i halves[kRows][kUsed];
#pragma GCC unroll 4
    for (int i = 0; i < kBlockWords; ++i, panel += kPanelWidth, ++left) {
#pragma GCC unroll 3
      for (int r = 0; r < kRows; ++r) {
        const __m256i factor = __m256i(Words{} + left[r * row_stride]);
#pragma GCC unroll 2
        for (ptrdiff_t v = 0; v < kUsed; ++v) {
          halves[r][v] = _mm256_add_epi16(i == 0 ? load(offsets + v * kLanes) : halves[r][v],
                                          _mm256_maddubs_epi16(factor, load(panel + v * kLanes)));
          asm volatile("" : "+x"(halves[r][v]));  // or GCC reorders the sums, and spills them
        }
      }
    }
#pragma GCC unroll 3
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 2
      for (int v = 0; v < kUsed; ++v)
        sums[r][v] += Sums(_mm256_madd_epi16(halves[r][v], _mm256_set1_epi16(1)));
    }
  }
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx2_narrow
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx2,avxvnni")
namespace avx_vnni {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 6;
constexpr Word kFlip = 0x80808080;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(panel), __m256i(left)));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx_vnni
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512vnni")
namespace avx512_vnni {
constexpr int kLanes = 16, kVectors = 4, kTileRows = 6;
constexpr Word kFlip = 0x80808080;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm512_dpbusd_epi32(__m512i(sums), __m512i(panel), __m512i(left)));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx512_vnni
HWY_POP_ATTRIBUTES

// Older compilers' __builtin_cpu_supports does not know this extension.
bool has_avx_vnni() {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) != 0 && (a & bit_AVXVNNI) != 0;
}

#elif defined(__aarch64__)
namespace neon {
constexpr int kLanes = 4, kVectors = 4, kTileRows = 4;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
// Two products fit in 16 bits, since no input is -128.
inline Sums dot(Sums sums, Words panel, Words left) {
  const int8x16_t a = int8x16_t(panel), b = int8x16_t(left);
  const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
  return Sums(vpadalq_s16(int32x4_t(sums), pairs));
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace neon

namespace neon_dot {
constexpr int kLanes = 4, kVectors = 4, kTileRows = 5;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/integer_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
#if defined(__ARM_FEATURE_DOTPROD)
  return Sums(vdotq_s32(int32x4_t(sums), int8x16_t(panel), int8x16_t(left)));
#else  // compilers differ in the attribute that would allow the intrinsic
  asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(panel), "w"(left));
  return sums;
#endif
}
#include "backend/cpu/matmul/word_sums-inl.h"
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace neon_dot

bool has_dot_products() {
#if defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#elif defined(__ARM_FEATURE_DOTPROD)
  return true;
#else
  return false;
#endif
}

#elif defined(__wasm_simd128__)
// WebAssembly has a dot product only of 16-bit pairs. Two weights, with 128 added to the first,
// read as one number w = 256 odd + even. Then x even + y odd = x w + (y - 256 x) odd, so the
// weights need only one shift. V8 has too few registers for a larger tile.
namespace wasm {
constexpr int kLanes = 4, kVectors = 2, kTileRows = 2, kPanelWidth = kVectors * kLanes;
constexpr Word kFlip = 0x00800080;
#include "backend/cpu/matmul/integer_finish-inl.h"

inline v128_t odd_bytes(v128_t words) { return wasm_i16x8_shr(words, 8); }

int32_t widen(Word* row, int depth) {
  Sums sums{};
  for (int k = depth - kLanes; k >= 0; k -= kLanes) {
    const v128_t words = wasm_v128_load(row + k), raised = wasm_i16x8_shl(words, 8);
    const v128_t x = odd_bytes(raised), rest = wasm_i16x8_sub(odd_bytes(words), raised);
    wasm_v128_store(row + 2 * k, wasm_i32x4_shuffle(x, rest, 0, 4, 1, 5));
    wasm_v128_store(row + 2 * k + kLanes, wasm_i32x4_shuffle(x, rest, 2, 6, 3, 7));
    sums += Sums(wasm_i32x4_extadd_pairwise_i16x8(x));
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

template <int kRows, int kUsed>
[[gnu::always_inline]] inline void add_products(Sums (&sums)[kRows][kUsed], const PanelProduct& p,
                                                const Word* left, const Word* /*upcoming*/) {
  const ptrdiff_t row_stride = p.row_stride;
  const Word* const end = p.panel + p.depth * kPanelWidth;
  for (const Word* panel = p.panel; panel != end; panel += kPanelWidth, left += 2) {
    v128_t both[kUsed], odd[kUsed];
    for (int v = 0; v < kUsed; ++v)
      odd[v] = odd_bytes(both[v] = wasm_v128_load(panel + v * kLanes));
#pragma GCC unroll 2
    for (int r = 0; r < kRows; ++r) {
      const v128_t x = wasm_v128_load32_splat(left + r * row_stride);
      const v128_t rest = wasm_v128_load32_splat(left + r * row_stride + 1);
      for (int v = 0; v < kUsed; ++v) {
        const v128_t terms =
            wasm_i32x4_add(wasm_i32x4_dot_i16x8(both[v], x), wasm_i32x4_dot_i16x8(odd[v], rest));
        sums[r][v] += Sums(terms);
      }
    }
  }
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace wasm
#endif

}  // namespace
// NOLINTEND(readability-duplicate-include)

std::vector<Int8Kernel> int8_kernels() {
#define REGARD_KERNEL(set) Int8Kernel{#set, set::kPanelWidth, set::kFlip, set::multiply_panel}
  std::vector<Int8Kernel> kernels;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vnni")) kernels.push_back(REGARD_KERNEL(avx512_vnni));
  if (__builtin_cpu_supports("avx2")) {
    if (has_avx_vnni()) kernels.push_back(REGARD_KERNEL(avx_vnni));
    kernels.push_back(REGARD_KERNEL(avx2));
    kernels.back().narrow = {avx2_narrow::find_offsets, avx2_narrow::multiply_panel};
  }
#elif defined(__aarch64__)
  if (has_dot_products()) kernels.push_back(REGARD_KERNEL(neon_dot));
  kernels.push_back(REGARD_KERNEL(neon));
#elif defined(__wasm_simd128__)
  kernels.push_back(REGARD_KERNEL(wasm));
  kernels.back().widen = wasm::widen;
#endif
  kernels.push_back(REGARD_KERNEL(portable));
  return kernels;
}

}  // namespace regard::cpu
