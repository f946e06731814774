#include <algorithm>
#include <cmath>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

// These two overwrite the pre-activation with the activation, for the backward pass.
double keep_sigmoid(Tensor u, int r, int c) {
  u.set(r, c, 1 / (1 + std::exp(-u.get(r, c))));
  return u.get(r, c);
}

double keep_tanh(Tensor u, int r, int c) {
  u.set(r, c, std::tanh(u.get(r, c)));
  return u.get(r, c);
}

// Derivatives, in terms of the activation's value.
double sigmoid_slope(double y) { return y * (1 - y); }
double tanh_slope(double y) { return 1 - y * y; }

template <class Term>
double mean_over(int count, const Term& term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum / count;
}

class Cells final : public CellKernels {
  void tanh(Tensor y, Tensor u) override {
    each_element(y, [&](int r, int c) { y.set(r, c, std::tanh(u.get(r, c))); });
  }

  void tanh_backward(Var y, Tensor u) override {
    each_element(
        u, [&](int r, int c) { u.set(r, c, y.grad.get(r, c) * tanh_slope(y.value.get(r, c))); });
  }

  void relu(Tensor y, Tensor u) override {
    each_element(y, [&](int r, int c) { y.set(r, c, std::max(u.get(r, c), 0.0)); });
  }

  void relu_backward(Var y, Tensor u) override {
    each_element(u,
                 [&](int r, int c) { u.set(r, c, y.value.get(r, c) > 0 ? y.grad.get(r, c) : 0); });
  }

  void maxout(Tensor y, Tensor u) override {
    each_element(
        y, [&](int r, int c) { y.set(r, c, std::max(u.get(r, 2 * c), u.get(r, 2 * c + 1))); });
  }

  void maxout_backward(Var y, Tensor u) override {
    each_element(y.value, [&](int r, int c) {
      const bool first = u.get(r, 2 * c) >= u.get(r, 2 * c + 1);
      u.set(r, 2 * c, first ? y.grad.get(r, c) : 0);
      u.set(r, 2 * c + 1, first ? 0 : y.grad.get(r, c));
    });
  }

  void normalize(Tensor y, const Normalization& norm) override {
    const Tensor x = norm.input();
    const Tensor u = norm.u;
    for (int r = 0; r < u.rows; ++r) {
      const double mean = mean_over(u.cols, [&](int c) { return x.get(r, c); });
      const double variance =
          mean_over(u.cols, [&](int c) { return std::pow(x.get(r, c) - mean, 2); });
      norm.scales.set(r, 0, 1 / std::sqrt(variance + Normalization::kEpsilon));
      for (int c = 0; c < u.cols; ++c) {
        u.set(r, c, (x.get(r, c) - mean) * norm.scales.get(r, 0));
        y.set(r, c, u.get(r, c) * norm.gain.get(0, c) + norm.bias.get(0, c));
      }
    }
  }

  void normalize_backward(Tensor dgain, Tensor dy, const Normalization& norm) override {
    const Tensor u = norm.u;
    for (int r = 0; r < u.rows; ++r) {
      const auto dnormal = [&](int c) { return dy.get(r, c) * norm.gain.get(0, c); };
      const double mean = mean_over(u.cols, dnormal);
      const double along = mean_over(u.cols, [&](int c) { return dnormal(c) * u.get(r, c); });
      for (int c = 0; c < u.cols; ++c) {
        dgain.set(r, c, dy.get(r, c) * u.get(r, c));
        u.set(r, c, (dnormal(c) - mean - along * u.get(r, c)) * norm.scales.get(r, 0));
        if (norm.x) norm.x.grad.add(r, c, u.get(r, c));
      }
    }
  }

  void lstm(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    const int n = h.cols;
    each_element(h, [&](int r, int c) {
      const double i = keep_sigmoid(gates, r, c);
      const double f = keep_sigmoid(gates, r, n + c);
      const double o = keep_sigmoid(gates, r, 2 * n + c);
      const double g = keep_tanh(gates, r, 3 * n + c);
      m.set(r, c, f * previous_m.get(r, c) + i * g);
      h.set(r, c, o * std::tanh(m.get(r, c)));
    });
  }

  void lstm_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    const int n = h.cols();
    each_element(h.value, [&](int r, int c) {
      const double i = gates.get(r, c);
      const double f = gates.get(r, n + c);
      const double o = gates.get(r, 2 * n + c);
      const double g = gates.get(r, 3 * n + c);
      const double squashed = std::tanh(m.value.get(r, c));
      const double dh = h.grad.get(r, c);
      const double dm = m.grad.get(r, c) + dh * o * tanh_slope(squashed);
      gates.set(r, c, dm * g * sigmoid_slope(i));
      gates.set(r, n + c, dm * previous_m.value.get(r, c) * sigmoid_slope(f));
      gates.set(r, 2 * n + c, dh * squashed * sigmoid_slope(o));
      gates.set(r, 3 * n + c, dm * i * tanh_slope(g));
      previous_m.grad.add(r, c, dm * f);
    });
  }

  void ssru(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    each_element(h, [&](int r, int c) {
      const double f = keep_sigmoid(gates, r, c);
      m.set(r, c, f * previous_m.get(r, c) + (1 - f) * gates.get(r, h.cols + c));
      h.set(r, c, std::max(m.get(r, c), 0.0));
    });
  }

  void ssru_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    const int n = h.cols();
    each_element(h.value, [&](int r, int c) {
      const double f = gates.get(r, c);
      const double dm = m.grad.get(r, c) + (m.value.get(r, c) > 0 ? h.grad.get(r, c) : 0);
      gates.set(r, c, dm * (previous_m.value.get(r, c) - gates.get(r, n + c)) * sigmoid_slope(f));
      gates.set(r, n + c, dm * (1 - f));
      previous_m.grad.add(r, c, dm * f);
    });
  }

  void gate(Tensor y, Tensor r, Tensor x) override {
    each_element(y, [&](int i, int c) { y.set(i, c, keep_sigmoid(r, i, c) * x.get(i, c)); });
  }

  void gate_backward(Var y, Tensor r, Var x) override {
    each_element(r, [&](int i, int c) {
      const double opening = r.get(i, c);
      x.grad.add(i, c, y.grad.get(i, c) * opening);
      r.set(i, c, y.grad.get(i, c) * x.value.get(i, c) * sigmoid_slope(opening));
    });
  }

  void scalar_gate(Tensor y, Tensor r, Tensor x) override {
    each_element(y, [&](int i, int c) { y.set(i, c, x.get(i, c) / (1 + std::exp(-r.get(i, 0)))); });
  }

  void scalar_gate_backward(Var y, Tensor r, Var x) override {
    for (int i = 0; i < r.rows; ++i) {
      const double opening = keep_sigmoid(r, i, 0);
      double sum = 0;
      for (int c = 0; c < x.cols(); ++c) {
        sum += y.grad.get(i, c) * x.value.get(i, c);
        if (x.grad) x.grad.add(i, c, y.grad.get(i, c) * opening);
      }
      r.set(i, 0, sum * sigmoid_slope(opening));
    }
  }

  void gru_update(Tensor h, Tensor z, Tensor candidate, Tensor previous) override {
    each_element(h, [&](int r, int c) {
      const double share = keep_sigmoid(z, r, c);
      h.set(r, c, (1 - share) * previous.get(r, c) + share * keep_tanh(candidate, r, c));
    });
  }

  void blend_backward(Var h, Tensor z, Tensor candidate, Var previous) override {
    each_element(z, [&](int r, int c) {
      const double share = z.get(r, c);
      const double fresh = candidate.get(r, c);
      const double dh = h.grad.get(r, c);
      z.set(r, c, dh * (fresh - previous.value.get(r, c)) * sigmoid_slope(share));
      candidate.set(r, c, dh * share * tanh_slope(fresh));
      previous.grad.add(r, c, dh * (1 - share));
    });
  }
};

}  // namespace

std::unique_ptr<CellKernels> make_cells() { return std::make_unique<Cells>(); }

}  // namespace regard::reference
