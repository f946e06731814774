#include "backend/cpu/matmul/low_precision.h"

#include <hwy/base.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

// NOLINTBEGIN(readability-duplicate-include)
namespace regard::cpu {
namespace {

namespace portable {
constexpr int kLanes = 4, kVectors = 2, kTileRows = 2;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/int8_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  for (int shift = 0; shift < 32; shift += 8) {
    sums += (Sums(panel << shift) >> 24) * (Sums(left << shift) >> 24);
  }
  return sums;
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace portable

#if defined(__x86_64__)
HWY_PUSH_ATTRIBUTES("avx2")
namespace avx2 {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 4;
constexpr Word kFlip = 0;
#include "backend/cpu/matmul/int8_finish-inl.h"
// Two products are added in 16 bits, with saturation. Moving the left side's signs to the weights
// keeps that sum within 2 * 127 * 127.
inline Sums dot(Sums sums, Words panel, Words left) {
  const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(__m256i(left)),
                                             _mm256_sign_epi8(__m256i(panel), __m256i(left)));
  return sums + Sums(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx2
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx2,avxvnni")
namespace avx_vnni {
constexpr int kLanes = 8, kVectors = 2, kTileRows = 6;
constexpr Word kFlip = 0x80808080;
#include "backend/cpu/matmul/int8_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(panel), __m256i(left)));
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx_vnni
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512vnni")
namespace avx512_vnni {
constexpr int kLanes = 16, kVectors = 4, kTileRows = 6;
constexpr Word kFlip = 0x80808080;
#include "backend/cpu/matmul/int8_finish-inl.h"
inline Sums dot(Sums sums, Words panel, Words left) {
  return Sums(_mm512_dpbusd_epi32(__m512i(sums), __m512i(panel), __m512i(left)));
}
#include "backend/cpu/matmul/word_tile-inl.h"
}  // namespace avx512_vnni
HWY_POP_ATTRIBUTES

// Older compilers' __builtin_cpu_supports does not know this extension.
bool has_avx_vnni() {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) != 0 && (a & bit_AVXVNNI) != 0;
}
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
  }
#endif
  kernels.push_back(REGARD_KERNEL(portable));
  return kernels;
}

}  // namespace regard::cpu
