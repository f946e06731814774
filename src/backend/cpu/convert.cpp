#include "backend/cpu/convert.h"

#include <bit>

#include "backend/cpu/targets.h"
#include "tensor/int8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/convert.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {

// The bf16's bits, in the low half of each lane.
template <class D>
HWY_INLINE auto rounded_bits(D d, const float* from) {
  const hn::RebindToUnsigned<D> du;
  const auto x = hn::LoadU(d, from);
  const auto bits = hn::BitCast(du, x);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
  const auto rounded = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(du, 0x7fff)), odd));
  return hn::IfThenElse(hn::RebindMask(du, hn::Eq(x, x)), rounded, hn::Set(du, 0x7fc0));
}

void round_narrow(uint16_t* to, const float* from, int count) {
  each_vector(count, [=](auto d, int i) HWY_ATTR {
    const hn::Rebind<uint16_t, decltype(d)> narrow;
    const hn::RebindToSigned<decltype(d)> di;
    hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(di, rounded_bits(d, from + i))), narrow, to + i);
  });
}

void round_wide(float* to, const float* from, int count) {
  each_vector(count, [=](auto d, int i) HWY_ATTR {
    hn::StoreU(hn::BitCast(d, hn::ShiftLeft<16>(rounded_bits(d, from + i))), d, to + i);
  });
}

RowScale round_bytes(int8_t* to, const float* from, int count) {
  const Wide wide;
  const hn::RebindToSigned<Wide> integers;
  // Compared by their bits, magnitudes keep their order, and a NaN is the largest of all.
  auto lanes = hn::Zero(integers);
  int whole = 0;
  for (; whole + kLanes <= count; whole += kLanes) {
    lanes = hn::Max(lanes, hn::BitCast(integers, hn::Abs(hn::LoadU(wide, from + whole))));
  }
  int32_t bits = hn::GetLane(hn::MaxOfLanes(integers, lanes));
  for (int i = whole; i < count; ++i)
    bits = std::max(bits, std::bit_cast<int32_t>(std::abs(from[i])));
  const auto most = std::bit_cast<float>(bits);
  if (!std::isfinite(most)) return {quantize_as_nan(to, count), 0};

  const float factor = int8_factor(most);
  const hn::Rebind<int8_t, Wide> bytes;
  auto sums = hn::Zero(integers);
  for (int i = 0; i < whole; i += kLanes) {
    const auto rounded = hn::NearestInt(hn::Mul(hn::LoadU(wide, from + i), hn::Set(wide, factor)));
    hn::StoreU(hn::DemoteTo(bytes, rounded), bytes, to + i);
    sums = hn::Add(sums, rounded);
  }
  int32_t sum = hn::GetLane(hn::SumOfLanes(integers, sums));
  for (int i = whole; i < count; ++i) sum += to[i] = to_int8(from[i], factor);
  return {most / kLargestInt8, sum};
}

void add_two(float* y, const float* a, const float* b, int count) {
  each_vector(count, [=](auto d, int i) HWY_ATTR {
    hn::StoreU(hn::Add(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, y + i);
  });
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {

HWY_EXPORT(round_narrow);
HWY_EXPORT(round_wide);
HWY_EXPORT(round_bytes);
HWY_EXPORT(add_two);

void round_to_bf16(uint16_t* to, const float* from, int count) {
  HWY_DYNAMIC_DISPATCH(round_narrow)(to, from, count);
}

void round_to_bf16(float* to, const float* from, int count) {
  HWY_DYNAMIC_DISPATCH(round_wide)(to, from, count);
}

RowScale round_to_int8(int8_t* to, const float* from, int count) {
  return HWY_DYNAMIC_DISPATCH(round_bytes)(to, from, count);
}

void add_rows(float* y, const float* a, const float* b, int count) {
  HWY_DYNAMIC_DISPATCH(add_two)(y, a, b, count);
}

}  // namespace regard::cpu
#endif
