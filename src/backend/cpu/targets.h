#pragma once

// Comes before any Highway header. Each target lengthens the build, so those that add nothing here
// are left out, and so is SVE, whose vectors cannot be kept in arrays.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
