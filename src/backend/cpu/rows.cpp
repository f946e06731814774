#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/rows.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

void add_row(float* y, const float* x, int count) {
  each_vector(count, [&](auto d, int i) HWY_ATTR { add_to(hn::LoadU(d, x + i), d, y + i); });
}

void widen_row(float* y, const int8_t* x, float scale, int count) {
  each_vector(count, [=](auto d, int i) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> integers;
    const auto whole = hn::PromoteTo(integers, hn::LoadU(hn::Rebind<int8_t, decltype(d)>(), x + i));
    hn::StoreU(hn::Mul(hn::ConvertTo(d, whole), hn::Set(d, scale)), d, y + i);
  });
}

// The lanes from column `first` on that DropoutMask drops.
template <class D>
HWY_INLINE auto dropped(D d, uint32_t row_seed, int first, int32_t threshold) {
  const hn::RebindToUnsigned<D> du;
  const hn::RebindToSigned<D> di;
  const auto columns = hn::Add(hn::Iota(du, 0), hn::Set(du, first));
  auto x =
      hn::Add(hn::Set(du, row_seed), hn::Mul(columns, hn::Set(du, DropoutMask::kColumnStride)));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(du, DropoutMask::kFirstFactor));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(du, DropoutMask::kSecondFactor));
  return hn::RebindMask(d, hn::Lt(hn::BitCast(di, hn::ShiftRight<8>(x)), hn::Set(di, threshold)));
}

class Rows final : public RowKernels {
 public:
  explicit Rows(const Team& team) : team_(team) {}

  void zero(Tensor y) override {
    team_.for_each(y.rows, y.cols / 8, [&](int r) { std::fill_n(y.row(r), y.cols, 0.0F); });
  }

  void copy(Tensor y, Tensor x, Write write) override {
    team_.for_each(y.rows, y.cols / 4, [&](int r) HWY_ATTR {
      if (write == Write::add) {
        add_row(y.row(r), x.row(r), y.cols);
      } else {
        std::copy_n(x.row(r), y.cols, y.row(r));
      }
    });
  }

  void add_scaled(Tensor y, Tensor x, double factor) override {
    team_.for_each(y.rows, y.cols / 4, [&](int r) HWY_ATTR {
      HWY_NAMESPACE::add_scaled<Unfused>(y.row(r), static_cast<float>(factor), x.row(r), y.cols);
    });
  }

  void gather(Tensor y, Tensor x, Tensor index) override {
    team_.for_each(y.rows, y.cols / 4, [&](int r) HWY_ATTR {
      const int from = index.index(r);
      if (from < 0) {
        std::fill_n(y.row(r), y.cols, 0.0F);
      } else if (x.type == y.type) {
        std::copy_n(x.row(from), y.cols, y.row(r));
      } else {
        widen_row(y.row(r), x.row<int8_t>(from), x.scale(from), y.cols);
      }
    });
  }

  void scatter_add(Tensor y, Tensor x, Tensor index) override {
    add_by_columns(y, x, [&](int r) { return index.index(r); });
  }

  void add_row_sum(Tensor y, Tensor x) override {
    add_by_columns(y, x, [](int /*r*/) { return 0; });
  }

  void dropout(Tensor y, Tensor x, const DropoutMask& mask, Write write) override {
    const auto gain = static_cast<float>(1 / (1 - mask.rate));
    const int32_t threshold = mask.threshold();
    team_.for_each(y.rows, y.cols, [&](int r) HWY_ATTR {
      const uint32_t seed = mask.row_seed(r);
      const float* from = x.row(r);
      float* to = y.row(r);
      each_vector(y.cols, [=](auto d, int i) HWY_ATTR {
        auto kept = hn::IfThenZeroElse(dropped(d, seed, i, threshold),
                                       hn::Mul(hn::LoadU(d, from + i), hn::Set(d, gain)));
        if (write == Write::add) kept = hn::Add(kept, hn::LoadU(d, to + i));
        hn::StoreU(kept, d, to + i);
      });
    });
  }

 private:
  // Several rows may go to the same place, so the workers divide the columns instead.
  template <class Destination>
  void add_by_columns(Tensor y, Tensor x, const Destination& destination) const {
    constexpr int kStrip = 32;
    team_.parallel_for(divide_up(x.cols, kStrip), int64_t{x.rows} * 8, [&](Share share) HWY_ATTR {
      const int first = share.begin * kStrip;
      const int count = std::min(x.cols, share.end * kStrip) - first;
      for (int r = 0; r < x.rows; ++r) {
        if (destination(r) >= 0) add_row(y.row(destination(r)) + first, x.row(r) + first, count);
      }
    });
  }

  Team team_;
};

}  // namespace

std::unique_ptr<RowKernels> new_rows(const Team& team) { return std::make_unique<Rows>(team); }

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_rows);
std::unique_ptr<RowKernels> make_rows(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_rows)(team);
}
}  // namespace regard::cpu
#endif
