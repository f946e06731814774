// Arithmetic that gives the same bits on every processor, for a Transformer's forward pass. In int8
// each of its many products rounds its input, and a last bit there can grow into another word.
#if defined(REGARD_PORTABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGARD_PORTABLE_INL_H
#undef REGARD_PORTABLE_INL_H
#else
#define REGARD_PORTABLE_INL_H
#endif

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {

// a * b + c, rounded twice, since WebAssembly and SSE cannot fuse it.
struct Unfused {
  template <class V>
  static HWY_INLINE V mul_add(V a, V b, V c) {
    return hn::Add(hn::Mul(a, b), c);
  }
};

// As many running sums as the widest vector has lanes, in as many vectors as that takes here.
struct PortableSums {
  static constexpr int kCount = 16, kParts = kCount / kLanes;

  HWY_INLINE PortableSums() {
#pragma GCC unroll 16
    for (auto& part : parts) part = hn::Zero(Wide());
  }

  // Adds term(i) for each vector of the kCount elements from `first` on.
  template <class Term>
  HWY_INLINE void add(int first, const Term& term) {
#pragma GCC unroll 16
    for (int p = 0; p < kParts; ++p) parts[p] = hn::Add(parts[p], term(first + p * kLanes));
  }

  // Adds the upper half to the lower, until one vector is left. Its lanes must go the same way.
  template <int kLeft = 1>
  HWY_INLINE hn::Vec<Wide> folded(int part = 0) const {
    if constexpr (kLeft == kParts) {
      return parts[part];
    } else {
      return hn::Add(folded<2 * kLeft>(part), folded<2 * kLeft>(part + kLeft));
    }
  }

  hn::Vec<Wide> parts[kParts];
};

template <class D>
HWY_INLINE float sum_by_halves(D /*d*/, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(v);
  } else {
    const hn::Half<D> half;
    return sum_by_halves(half, hn::Add(LowerHalf(half, v), UpperHalf(half, v)));
  }
}

// As sum_over().
template <class Term>
HWY_INLINE float portable_sum_over(int count, const Term& term) {
  PortableSums sums;
  int i = 0;
  for (; i + PortableSums::kCount <= count; i += PortableSums::kCount)
    sums.add(i, [&](int at) HWY_ATTR { return term(Wide(), at); });
  float sum = sum_by_halves(Wide(), sums.folded());
  for (; i < count; ++i) sum += hn::GetLane(term(Single(), i));
  return sum;
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
