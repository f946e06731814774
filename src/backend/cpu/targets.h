#pragma once

// Comes before any Highway header. Each target lengthens the build, so those that add nothing here
// are left out, and so is SVE, whose vectors cannot be kept in arrays.
// Each release of Highway has more for x86, so there the wanted ones are named.
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
