// Loops and elementary functions for the vector kernels. Like every -inl.h file, it is compiled
// once for each instruction set.
#if defined(REGARD_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGARD_SIMD_INL_H
#undef REGARD_SIMD_INL_H
#else
#define REGARD_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Wide()));
constexpr float kNever = -std::numeric_limits<float>::infinity();

// Calls body(d, i) over [0, count): whole vectors, then single lanes, so nothing past the end is
// touched and the arithmetic is written once.
template <class Body>
HWY_INLINE void each_vector(int count, const Body& body) {
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) body(Wide(), i);
  for (; i < count; ++i) body(Single(), i);
}

// The sum of term(d, i) over [0, count), in an order that depends on `count` alone.
template <class Term>
HWY_INLINE float sum_over(int count, const Term& term) {
  const Wide d;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  int i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    even = hn::Add(even, term(d, i));
    odd = hn::Add(odd, term(d, i + kLanes));
  }
  if (i + kLanes <= count) {
    even = hn::Add(even, term(d, i));
    i += kLanes;
  }
  float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; i < count; ++i) sum += hn::GetLane(term(Single(), i));
  return sum;
}

HWY_INLINE float largest(const float* x, int count) {
  const Wide d;
  auto lanes = hn::Set(d, kNever);
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) lanes = hn::Max(lanes, hn::LoadU(d, x + i));
  float most = hn::GetLane(hn::MaxOfLanes(d, lanes));
  for (; i < count; ++i) most = std::max(most, x[i]);
  return most;
}

HWY_INLINE float dot(const float* a, const float* b, int count) {
  return sum_over(count, [&](auto d, int i) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
  });
}

// *y += v
template <class D>
HWY_INLINE void add_to(hn::Vec<D> v, D d, float* y) {
  hn::StoreU(hn::Add(hn::LoadU(d, y), v), d, y);
}

// a * b + c, rounded once where the processor can.
struct Fused {
  template <class V>
  static HWY_INLINE V mul_add(V a, V b, V c) {
    return hn::MulAdd(a, b, c);
  }
};

// y += factor * x
template <class How = Fused>
HWY_INLINE void add_scaled(float* y, float factor, const float* x, int count) {
  each_vector(count, [&](auto d, int i) HWY_ATTR {
    hn::StoreU(How::mul_add(hn::Set(d, factor), hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d,
               y + i);
  });
}

// e^x as power * (1 + rest), with power = 2^n and |rest| < 0.42. Keeping the two apart gives e^x -
// 1 without cancellation. x is clamped to +-87, where the result is normal; a NaN stays a NaN.
template <class How = Fused, class D>
HWY_INLINE void split_exp(D d, hn::Vec<D> x, hn::Vec<D>& power, hn::Vec<D>& rest) {
  const hn::RebindToSigned<D> di;
  const auto limit = hn::Set(d, 87.0F);
  x = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x);
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits, here with the
  // exponent's bias added too.
  const auto shifter = hn::Set(d, 12582912.0F + 127);
  const auto shifted = How::mul_add(x, hn::Set(d, 1.44269504F), shifter);
  const auto n = hn::Sub(shifted, shifter);
  power = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(di, shifted)));
  // r = x - n ln 2, with ln 2 in two parts so that the first product is exact.
  auto r = How::mul_add(n, hn::Set(d, -0.693359375F), x);
  r = How::mul_add(n, hn::Set(d, 2.12194440e-4F), r);
  // Taylor's series to r^6 errs by 1.2e-7 at |r| = ln 2 / 2.
  auto series = How::mul_add(r, hn::Set(d, 1.0F / 720), hn::Set(d, 1.0F / 120));
  series = How::mul_add(r, series, hn::Set(d, 1.0F / 24));
  series = How::mul_add(r, series, hn::Set(d, 1.0F / 6));
  series = How::mul_add(r, series, hn::Set(d, 0.5F));
  rest = How::mul_add(hn::Mul(r, r), series, r);
}

template <class How = Fused, class D>
HWY_INLINE hn::Vec<D> exp_of(D d, hn::Vec<D> x) {
  hn::Vec<D> power;
  hn::Vec<D> rest;
  split_exp<How>(d, x, power, rest);
  return How::mul_add(power, rest, power);
}

template <class How = Fused, class D>
HWY_INLINE hn::Vec<D> sigmoid_of(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1.0F);
  return hn::Div(one, hn::Add(one, exp_of<How>(d, hn::Neg(x))));
}

// tanh x = (e^2x - 1) / (e^2x + 1)
template <class D>
HWY_INLINE hn::Vec<D> tanh_of(D d, hn::Vec<D> x) {
  hn::Vec<D> power;
  hn::Vec<D> rest;
  split_exp(d, hn::Add(x, x), power, rest);
  const auto above = hn::MulAdd(power, rest, hn::Sub(power, hn::Set(d, 1.0F)));
  return hn::Div(above, hn::Add(above, hn::Set(d, 2.0F)));
}

// dy times the activation's derivative, given the activation's value y.
template <class V>
HWY_INLINE V through_sigmoid(V dy, V y) {
  return hn::Mul(dy, hn::NegMulAdd(y, y, y));
}

template <class V>
HWY_INLINE V through_tanh(V dy, V y) {
  return hn::NegMulAdd(hn::Mul(dy, y), y, dy);
}

// Replaces x by e^(x - shift), and returns the sum.
HWY_INLINE float exponentiate(float* x, int count, float shift) {
  return sum_over(count, [&](auto d, int i) HWY_ATTR {
    const auto e = exp_of(d, hn::Sub(hn::LoadU(d, x + i), hn::Set(d, shift)));
    hn::StoreU(e, d, x + i);
    return e;
  });
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
