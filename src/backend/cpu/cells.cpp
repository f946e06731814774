#include <algorithm>
#include <array>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/cells.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// One vector's worth of a row of some tensor.
template <class D>
struct Place {
  HWY_INLINE hn::Vec<D> load() const { return hn::LoadU(D(), at); }
  HWY_INLINE void store(hn::Vec<D> v) const { hn::StoreU(v, D(), at); }
  HWY_INLINE void add(hn::Vec<D> v) const { add_to(v, D(), at); }
  // Leaves the activation in the place of its argument, for the backward pass.
  HWY_INLINE hn::Vec<D> keep_sigmoid() const { return keep(sigmoid_of(D(), load())); }
  HWY_INLINE hn::Vec<D> keep_tanh() const { return keep(tanh_of(D(), load())); }
  HWY_INLINE hn::Vec<D> keep(hn::Vec<D> v) const {
    store(v);
    return v;
  }

  float* at;
};

template <class Body, class... Floats>
HWY_INLINE void map_row(int count, const Body& body, Floats*... rows) {
  each_vector(count, [=](auto d, int i) HWY_ATTR { body(d, Place<decltype(d)>{rows + i}...); });
}

std::array<Tensor, 4> quarters(Tensor gates) {
  const int n = gates.cols / 4;
  return {gates.slice_cols(0, n), gates.slice_cols(n, n), gates.slice_cols(2 * n, n),
          gates.slice_cols(3 * n, n)};
}

class Cells final : public CellKernels {
 public:
  explicit Cells(const Team& team) : team_(team) {}

  void tanh(Tensor y, Tensor u) override {
    map([](auto d, auto out, auto in) HWY_ATTR { out.store(tanh_of(d, in.load())); }, y, u);
  }

  void tanh_backward(Var y, Tensor u) override {
    map([](auto /*d*/, auto du, auto dy, auto value)
            HWY_ATTR { du.store(through_tanh(dy.load(), value.load())); },
        u, y.grad, y.value);
  }

  void maxout(Tensor y, Tensor u) override {
    team_.for_each(y.rows, y.cols, [&](int r) {
      const float* pair = u.row(r);
      float* out = y.row(r);
      for (int c = 0; c < y.cols; ++c, pair += 2) out[c] = std::max(pair[0], pair[1]);
    });
  }

  void maxout_backward(Var y, Tensor u) override {
    team_.for_each(u.rows, u.cols, [&](int r) {
      float* pair = u.row(r);
      const float* dy = y.grad.row(r);
      for (int c = 0; c < y.cols(); ++c, pair += 2) {
        const int larger = pair[0] >= pair[1] ? 0 : 1;
        pair[larger] = dy[c];
        pair[1 - larger] = 0;
      }
    });
  }

  void lstm(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    const auto gate = quarters(gates);
    map(
        [](auto d, auto hidden, auto memory, auto previous, auto i, auto f, auto o, auto g)
            HWY_ATTR {
              const auto fresh = hn::Mul(i.keep_sigmoid(), g.keep_tanh());
              const auto cell = memory.keep(hn::MulAdd(f.keep_sigmoid(), previous.load(), fresh));
              hidden.store(hn::Mul(o.keep_sigmoid(), tanh_of(d, cell)));
            },
        h, m, previous_m, gate[0], gate[1], gate[2], gate[3]);
  }

  void lstm_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    const auto gate = quarters(gates);
    map(
        [](auto d, auto dh, auto memory, auto dmemory, auto previous, auto dprevious, auto i,
           auto f, auto o, auto g) HWY_ATTR {
          const auto squashed = tanh_of(d, memory.load());
          const auto dm =
              hn::Add(dmemory.load(), through_tanh(hn::Mul(dh.load(), o.load()), squashed));
          const auto input_gate = i.load();
          dprevious.add(hn::Mul(dm, f.load()));
          i.store(through_sigmoid(hn::Mul(dm, g.load()), input_gate));
          f.store(through_sigmoid(hn::Mul(dm, previous.load()), f.load()));
          o.store(through_sigmoid(hn::Mul(dh.load(), squashed), o.load()));
          g.store(through_tanh(hn::Mul(dm, input_gate), g.load()));
        },
        h.grad, m.value, m.grad, previous_m.value, previous_m.grad, gate[0], gate[1], gate[2],
        gate[3]);
  }

  void gate(Tensor y, Tensor r, Tensor x) override {
    map([](auto /*d*/, auto out, auto opening, auto in)
            HWY_ATTR { out.store(hn::Mul(opening.keep_sigmoid(), in.load())); },
        y, r, x);
  }

  void gate_backward(Var y, Tensor r, Var x) override {
    map(
        [](auto /*d*/, auto dy, auto opening, auto in, auto din) HWY_ATTR {
          din.add(hn::Mul(dy.load(), opening.load()));
          opening.store(through_sigmoid(hn::Mul(dy.load(), in.load()), opening.load()));
        },
        y.grad, r, x.value, x.grad);
  }

  void blend(Tensor h, Tensor z, Tensor candidate, Tensor previous) override {
    map(
        [](auto /*d*/, auto out, auto share, auto fresh, auto old) HWY_ATTR {
          const auto change = hn::Sub(fresh.keep_tanh(), old.load());
          out.store(hn::MulAdd(share.keep_sigmoid(), change, old.load()));
        },
        h, z, candidate, previous);
  }

  void blend_backward(Var h, Tensor z, Tensor candidate, Var previous) override {
    map(
        [](auto /*d*/, auto dh, auto share, auto fresh, auto old, auto dold) HWY_ATTR {
          const auto change = hn::Sub(fresh.load(), old.load());
          const auto dfresh = hn::Mul(dh.load(), share.load());
          dold.add(hn::Sub(dh.load(), dfresh));
          share.store(through_sigmoid(hn::Mul(dh.load(), change), share.load()));
          fresh.store(through_tanh(dfresh, fresh.load()));
        },
        h.grad, z, candidate, previous.value, previous.grad);
  }

 private:
  // Calls body(d, a Place for each tensor) over tensors of one shape.
  template <class Body, class... Tensors>
  void map(const Body& body, Tensor first, Tensors... others) const {
    team_.for_each(first.rows, first.cols * sizeof...(others), [&](int r) HWY_ATTR {
      map_row(first.cols, body, first.row(r), others.row(r)...);
    });
  }

  Team team_;
};

}  // namespace

std::unique_ptr<CellKernels> new_cells(const Team& team) { return std::make_unique<Cells>(team); }

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_cells);
std::unique_ptr<CellKernels> make_cells(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_cells)(team);
}
}  // namespace regard::cpu
#endif
