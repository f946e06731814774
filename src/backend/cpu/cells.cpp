#include <algorithm>
#include <array>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/cells.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// One SIMD vector's worth of a tensor's row.
template <class D>
struct Place {
  HWY_INLINE hn::Vec<D> load() const { return hn::LoadU(D(), at); }
  HWY_INLINE void store(hn::Vec<D> v) const { hn::StoreU(v, D(), at); }
  HWY_INLINE void add(hn::Vec<D> v) const { add_to(v, D(), at); }
  // Overwrites the pre-activation with the activation, for the backward pass.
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

void normalize_row(float* y, const Normalization& norm, int r) {
  float* x = norm.input().row(r);
  const int n = norm.u.cols;
  const auto count = static_cast<float>(n);
  const float mean =
      portable_sum_over(n, [=](auto d, int i) HWY_ATTR { return hn::LoadU(d, x + i); }) / count;
  const float squares = portable_sum_over(n, [=](auto d, int i) HWY_ATTR {
    const auto centred = hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean));
    return hn::Mul(centred, centred);
  });
  const float scale = 1 / std::sqrt(squares / count + static_cast<float>(Normalization::kEpsilon));
  *norm.scales.row(r) = scale;
  map_row(
      n,
      [=](auto d, auto out, auto in, auto kept, auto gain, auto bias) HWY_ATTR {
        const auto normal = hn::Mul(hn::Sub(in.load(), hn::Set(d, mean)), hn::Set(d, scale));
        out.store(Unfused::mul_add(kept.keep(normal), gain.load(), bias.load()));
      },
      y, x, norm.u.row(r), norm.gain.row(0), norm.bias.row(0));
}

void normalize_row_backward(float* dgain, float* dy, const Normalization& norm, int r) {
  float* u = norm.u.row(r);
  float* gain = norm.gain.row(0);
  const int n = norm.u.cols;
  map_row(
      n,
      [](auto /*d*/, auto out, auto a, auto b) HWY_ATTR { out.store(hn::Mul(a.load(), b.load())); },
      dgain, dy, u);
  const float mean = dot(dy, gain, n) / static_cast<float>(n);
  const float along = dot(dgain, gain, n) / static_cast<float>(n);
  const float scale = *norm.scales.row(r);
  map_row(
      n,
      [=](auto d, auto normal, auto dout, auto factor) HWY_ATTR {
        const auto centred = hn::MulSub(dout.load(), factor.load(), hn::Set(d, mean));
        normal.store(
            hn::Mul(hn::NegMulAdd(hn::Set(d, along), normal.load(), centred), hn::Set(d, scale)));
      },
      u, dy, gain);
  if (norm.x) add_scaled(norm.x.grad.row(r), 1, u, n);
}

// Unlike hn::Max, it keeps a NaN.
template <class D>
HWY_INLINE hn::Vec<D> relu_of(D d, hn::Vec<D> x) {
  return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);
}

template <class D>
HWY_INLINE hn::Vec<D> through_relu(D d, hn::Vec<D> dy, hn::Vec<D> y) {
  return hn::IfThenElseZero(hn::Gt(y, hn::Zero(d)), dy);
}

float opening_of(Tensor r, int row) {
  const Single d;
  return hn::GetLane(sigmoid_of(d, hn::LoadU(d, r.row(row))));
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

  void relu(Tensor y, Tensor u) override {
    map([](auto d, auto out, auto in) HWY_ATTR { out.store(relu_of(d, in.load())); }, y, u);
  }

  void relu_backward(Var y, Tensor u) override {
    map([](auto d, auto du, auto dy, auto value)
            HWY_ATTR { du.store(through_relu(d, dy.load(), value.load())); },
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

  void normalize(Tensor y, const Normalization& norm) override {
    team_.for_each(y.rows, y.cols, [&](int r) HWY_ATTR { normalize_row(y.row(r), norm, r); });
  }

  void normalize_backward(Tensor dgain, Tensor dy, const Normalization& norm) override {
    team_.for_each(dy.rows, dy.cols, [&](int r) HWY_ATTR {
      normalize_row_backward(dgain.row(r), dy.row(r), norm, r);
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

  void ssru(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    map(
        [](auto d, auto hidden, auto memory, auto previous, auto f, auto g) HWY_ATTR {
          const auto change = hn::Sub(previous.load(), g.load());
          const auto kept = f.keep(sigmoid_of<Unfused>(d, f.load()));
          hidden.store(relu_of(d, memory.keep(Unfused::mul_add(kept, change, g.load()))));
        },
        h, m, previous_m, gates.slice_cols(0, h.cols), gates.slice_cols(h.cols, h.cols));
  }

  void ssru_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    map(
        [](auto d, auto dh, auto memory, auto dmemory, auto previous, auto dprevious, auto f,
           auto g) HWY_ATTR {
          const auto dm = hn::Add(dmemory.load(), through_relu(d, dh.load(), memory.load()));
          const auto dkept = hn::Mul(dm, f.load());
          dprevious.add(dkept);
          f.store(through_sigmoid(hn::Mul(dm, hn::Sub(previous.load(), g.load())), f.load()));
          g.store(hn::Sub(dm, dkept));
        },
        h.grad, m.value, m.grad, previous_m.value, previous_m.grad, gates.slice_cols(0, h.cols()),
        gates.slice_cols(h.cols(), h.cols()));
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

  void scalar_gate(Tensor y, Tensor r, Tensor x) override {
    team_.for_each(y.rows, y.cols / 4, [&](int i) HWY_ATTR {
      std::fill_n(y.row(i), y.cols, 0.0F);
      add_scaled(y.row(i), opening_of(r, i), x.row(i), y.cols);
    });
  }

  void scalar_gate_backward(Var y, Tensor r, Var x) override {
    team_.for_each(r.rows, x.cols() / 2, [&](int i) HWY_ATTR {
      const float opening = opening_of(r, i);
      if (x.grad) add_scaled(x.grad.row(i), opening, y.grad.row(i), x.cols());
      *r.row(i) = dot(y.grad.row(i), x.value.row(i), x.cols()) * opening * (1 - opening);
    });
  }

  void gru_update(Tensor h, Tensor z, Tensor candidate, Tensor previous) override {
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
