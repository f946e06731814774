// Measures the processor's peak: independent multiply-adds on registers, on every thread.
// Prints GFLOP/s by precision as one JSON object. OMP_NUM_THREADS sets the threads.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif
#if defined(__x86_64__) && defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace {

// A loop runs for a few milliseconds and returns how many floating-point operations it did.
using Loop = double (*)();

struct InstructionSet {
  const char* name;
  Loop loop;
};

constexpr int kRepeats = 1 << 20;
// Enough independent sums to hide an instruction's latency, and few enough for 16 registers.
constexpr int kSums = 12;

// Values pass through these so that the compiler can neither fold a loop nor drop it.
volatile float unknown_half = 0.5F;
thread_local volatile float result;

using Floats4 = float __attribute__((vector_size(16)));

// Inlined, so that it is compiled for its caller's instruction set.
template <typename Floats>
[[gnu::always_inline]] inline double multiply_adds() {
  const Floats half = Floats{} + unknown_half;
  Floats sums[kSums];
#pragma GCC unroll 12
  for (Floats& sum : sums) sum = Floats{} + unknown_half;
  for (int i = 0; i < kRepeats; ++i) {
#pragma GCC unroll 12
    for (Floats& sum : sums) sum = sum * half + half;
  }
#pragma GCC unroll 12
  for (const Floats& sum : sums) {
    const volatile Floats kept = sum;
    result = kept[0];
  }
  constexpr int kLanes = sizeof(Floats) / sizeof(float);
  return 2.0 * kLanes * kSums * kRepeats;
}

double fp32_portable() { return multiply_adds<Floats4>(); }

#if defined(__x86_64__)

using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

[[gnu::target("avx2,fma")]] double fp32_avx2() { return multiply_adds<Floats8>(); }
[[gnu::target("avx512f")]] double fp32_avx512() { return multiply_adds<Floats16>(); }

[[gnu::target("avx512f,avx512bf16")]] double bf16_avx512() {
  const __m512 half = _mm512_set1_ps(unknown_half);
  const __m512bh pairs = _mm512_cvtne2ps_pbh(half, half);
  __m512 sums[kSums];
#pragma GCC unroll 12
  for (__m512& sum : sums) sum = _mm512_set1_ps(unknown_half);
  for (int i = 0; i < kRepeats; ++i) {
#pragma GCC unroll 12
    for (__m512& sum : sums) sum = _mm512_dpbf16_ps(sum, pairs, pairs);
  }
#pragma GCC unroll 12
  for (const __m512& sum : sums) result = sum[0];
  return 2.0 * 32 * kSums * kRepeats;
}

// One instruction multiplies a 16 x 32 tile by a 32 x 16 one.
[[gnu::target("amx-tile,amx-bf16")]] double bf16_amx() {
  struct alignas(64) TileShapes {
    uint8_t palette = 1;
    std::array<uint8_t, 15> reserved = {};
    std::array<uint16_t, 16> row_bytes = {64, 64, 64, 64, 64, 64, 64, 64};
    std::array<uint8_t, 16> rows = {16, 16, 16, 16, 16, 16, 16, 16};
  };
  static constexpr TileShapes kShapes;
  constexpr int kTileRepeats = kRepeats / 8;
  _tile_loadconfig(&kShapes);
  for (int i = 0; i < kTileRepeats; ++i) {
    _tile_dpbf16ps(0, 4, 6);
    _tile_dpbf16ps(1, 4, 7);
    _tile_dpbf16ps(2, 5, 6);
    _tile_dpbf16ps(3, 5, 7);
  }
  _tile_release();
  return 2.0 * 16 * 32 * 16 * 4 * kTileRepeats;
}

// Linux lends the tile registers only to a process that asks for them.
bool enable_amx() {
#if defined(__linux__)
  constexpr unsigned kAmxBf16 = 1U << 22;
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (edx & kAmxBf16) &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}

#endif

InstructionSet best_for_fp32() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return {"AVX-512", fp32_avx512};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return {"AVX2", fp32_avx2};
#endif
  return {"128-bit vectors", fp32_portable};
}

std::optional<InstructionSet> best_for_bf16() {
#if defined(__x86_64__)
  if (enable_amx()) return InstructionSet{"AMX", bf16_amx};
  if (__builtin_cpu_supports("avx512bf16")) return InstructionSet{"AVX-512 BF16", bf16_avx512};
#endif
  return std::nullopt;
}

// The best of many short trials, since other programs can only slow one down.
double peak_gflops(Loop loop) {
  constexpr int kTrials = 30;
  constexpr int kLoopsPerTrial = 8;
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    double operations = 0;
    const auto start = std::chrono::steady_clock::now();
#pragma omp parallel reduction(+ : operations)
    for (int i = 0; i < kLoopsPerTrial; ++i) operations += loop();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / elapsed.count() / 1e9);
  }
  return best;
}

std::string measure(const char* precision, const InstructionSet& set) {
  return fmt::format(R"("{}": {{"instructions": "{}", "gflops": {:.1f}}})", precision, set.name,
                     peak_gflops(set.loop));
}

}  // namespace

int main() {
  std::string members = measure("fp32", best_for_fp32());
  if (const auto bf16 = best_for_bf16()) members += ", " + measure("bf16", *bf16);
  fmt::print("{{{}}}\n", members);
}
