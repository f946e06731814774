// The formulas are in tensor/kernels/cells.h. Each kernel reads all that it needs before it writes,
// since the compiler may not move a load ahead of a store.
#pragma once

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/cells.h"

namespace regard::cuda {

// Derivatives, in terms of the activation's value.
constexpr float sigmoid_slope(float y) { return y * (1 - y); }
constexpr float tanh_slope(float y) { return 1 - y * y; }

struct Tanh {
  Tensor y, u;

  void declare(auto& uses) const { uses.write(y).read(u); }
  REGARD_PORTABLE void operator()(int r, int c) const { at(y, r, c) = tanhf(at(u, r, c)); }
};

struct TanhBackward {
  Var y;
  Tensor u;

  void declare(auto& uses) const { uses.write(u).read(y.value, y.grad); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    at(u, r, c) = at(y.grad, r, c) * tanh_slope(at(y.value, r, c));
  }
};

struct Relu {
  Tensor y, u;

  void declare(auto& uses) const { uses.write(y).read(u); }
  REGARD_PORTABLE void operator()(int r, int c) const { at(y, r, c) = std::max(at(u, r, c), 0.0F); }
};

struct ReluBackward {
  Var y;
  Tensor u;

  void declare(auto& uses) const { uses.write(u).read(y.value, y.grad); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    at(u, r, c) = at(y.value, r, c) > 0 ? at(y.grad, r, c) : 0;
  }
};

struct Maxout {
  Tensor y, u;

  void declare(auto& uses) const { uses.write(y).read(u); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    at(y, r, c) = std::max(at(u, r, 2 * c), at(u, r, 2 * c + 1));
  }
};

struct MaxoutBackward {
  Tensor dy, u;

  void declare(auto& uses) const { uses.write(u).read(dy); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float d = at(dy, r, c);
    const bool first = at(u, r, 2 * c) >= at(u, r, 2 * c + 1);
    at(u, r, 2 * c) = first ? d : 0;
    at(u, r, 2 * c + 1) = first ? 0 : d;
  }
};

struct Normalize {
  static constexpr int kCost = 4;

  Tensor y;
  Normalization norm;

  constexpr int tasks() const { return y.rows; }
  void declare(auto& uses) const {
    uses.write(y, norm.u, norm.scales).read(norm.x.value, norm.gain, norm.bias);
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const int n = y.cols;
    const Tensor x = norm.input();
    const float mean = block.sum(n, [&](int c) { return at(x, r, c); }) / n;
    const auto centred = [&](int c) { return at(x, r, c) - mean; };
    const float variance = block.sum(n, [&](int c) { return centred(c) * centred(c); }) / n;
    const float scale = 1 / sqrtf(variance + static_cast<float>(Normalization::kEpsilon));
    if (block.leads()) at(norm.scales, r) = scale;
    block.each(n, [&](int c) {
      const float normal = centred(c) * scale;
      at(y, r, c) = normal * at(norm.gain, 0, c) + at(norm.bias, 0, c);
      at(norm.u, r, c) = normal;
    });
  }
};

struct NormalizeBackward {
  static constexpr int kCost = 4;

  Tensor dgain, dy;
  Normalization norm;

  constexpr int tasks() const { return dy.rows; }
  void declare(auto& uses) const {
    uses.write(dgain, norm.u, norm.x.grad).read(dy, norm.gain, norm.scales);
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const int n = dy.cols;
    const float scale = at(norm.scales, r);
    const auto dnormal = [&](int c) { return at(dy, r, c) * at(norm.gain, 0, c); };
    const float mean = block.sum(n, dnormal) / n;
    const float along = block.sum(n, [&](int c) { return dnormal(c) * at(norm.u, r, c); }) / n;
    block.each(n, [&](int c) {
      const float normal = at(norm.u, r, c);
      const float du = (dnormal(c) - mean - along * normal) * scale;
      at(dgain, r, c) = at(dy, r, c) * normal;
      at(norm.u, r, c) = du;
      if (norm.x.grad) add_to(at(norm.x.grad, r, c), du);
    });
  }
};

struct Lstm {
  static constexpr int kCost = 2;

  Tensor h, m, gates, previous_m;

  void declare(auto& uses) const { uses.write(h, m, gates).read(previous_m); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int n = h.cols;
    const float before = at(previous_m, r, c);
    const float sums[] = {at(gates, r, c), at(gates, r, n + c), at(gates, r, 2 * n + c),
                          at(gates, r, 3 * n + c)};
    const float i = at(gates, r, c) = sigmoid(sums[0]);
    const float f = at(gates, r, n + c) = sigmoid(sums[1]);
    const float o = at(gates, r, 2 * n + c) = sigmoid(sums[2]);
    const float g = at(gates, r, 3 * n + c) = tanhf(sums[3]);
    const float memory = at(m, r, c) = f * before + i * g;
    at(h, r, c) = o * tanhf(memory);
  }
};

struct LstmBackward {
  static constexpr int kCost = 2;

  Tensor dh;
  Var m;
  Tensor gates;
  Var previous_m;

  void declare(auto& uses) const {
    uses.write(gates, previous_m.grad).read(dh, m.value, m.grad, previous_m.value);
  }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int n = dh.cols;
    const float i = at(gates, r, c);
    const float f = at(gates, r, n + c);
    const float o = at(gates, r, 2 * n + c);
    const float g = at(gates, r, 3 * n + c);
    const float before = at(previous_m.value, r, c);
    const float doutput = at(dh, r, c);
    const float dlater = at(m.grad, r, c);
    const float squashed = tanhf(at(m.value, r, c));
    const float dm = dlater + doutput * o * tanh_slope(squashed);
    at(gates, r, c) = dm * g * sigmoid_slope(i);
    at(gates, r, n + c) = dm * before * sigmoid_slope(f);
    at(gates, r, 2 * n + c) = doutput * squashed * sigmoid_slope(o);
    at(gates, r, 3 * n + c) = dm * i * tanh_slope(g);
    add_to(at(previous_m.grad, r, c), dm * f);
  }
};

struct Ssru {
  Tensor h, m, gates, previous_m;

  void declare(auto& uses) const { uses.write(h, m, gates).read(previous_m); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float before = at(previous_m, r, c);
    const float g = at(gates, r, h.cols + c);
    const float f = at(gates, r, c) = sigmoid(at(gates, r, c));
    const float memory = at(m, r, c) = g + f * (before - g);
    at(h, r, c) = std::max(memory, 0.0F);
  }
};

struct SsruBackward {
  Tensor dh;
  Var m;
  Tensor gates;
  Var previous_m;

  void declare(auto& uses) const {
    uses.write(gates, previous_m.grad).read(dh, m.value, m.grad, previous_m.value);
  }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float f = at(gates, r, c);
    const float change = at(previous_m.value, r, c) - at(gates, r, dh.cols + c);
    const float dm = at(m.grad, r, c) + (at(m.value, r, c) > 0 ? at(dh, r, c) : 0);
    at(gates, r, c) = dm * change * sigmoid_slope(f);
    at(gates, r, dh.cols + c) = dm * (1 - f);
    add_to(at(previous_m.grad, r, c), dm * f);
  }
};

struct Gate {
  Tensor y, u, x;

  void declare(auto& uses) const { uses.write(y, u).read(x); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float input = at(x, r, c);
    const float opening = at(u, r, c) = sigmoid(at(u, r, c));
    at(y, r, c) = opening * input;
  }
};

struct GateBackward {
  Tensor dy, u;
  Var x;

  void declare(auto& uses) const { uses.write(u, x.grad).read(dy, x.value); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float opening = at(u, r, c);
    const float d = at(dy, r, c);
    at(u, r, c) = d * at(x.value, r, c) * sigmoid_slope(opening);
    add_to(at(x.grad, r, c), d * opening);
  }
};

struct ScalarGate {
  Tensor y, u, x;

  void declare(auto& uses) const { uses.write(y).read(u, x); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    at(y, r, c) = sigmoid(at(u, r)) * at(x, r, c);
  }
};

struct ScalarGateBackward {
  static constexpr int kCost = 2;

  Tensor dy, u;
  Var x;

  constexpr int tasks() const { return dy.rows; }
  void declare(auto& uses) const { uses.write(u, x.grad).read(dy, x.value); }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const float opening = sigmoid(at(u, r));
    const float sum = block.sum(dy.cols, [&](int c) { return at(dy, r, c) * at(x.value, r, c); });
    block.each(x.grad.cols, [&](int c) { add_to(at(x.grad, r, c), opening * at(dy, r, c)); });
    block.sync();
    if (block.leads()) at(u, r) = sum * sigmoid_slope(opening);
  }
};

struct Blend {
  Tensor h, z, candidate, previous;

  void declare(auto& uses) const { uses.write(h, z, candidate).read(previous); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float before = at(previous, r, c);
    const float sums[] = {at(z, r, c), at(candidate, r, c)};
    const float share = at(z, r, c) = sigmoid(sums[0]);
    const float fresh = at(candidate, r, c) = tanhf(sums[1]);
    at(h, r, c) = (1 - share) * before + share * fresh;
  }
};

struct BlendBackward {
  Tensor dh, z, candidate;
  Var previous;

  void declare(auto& uses) const {
    uses.write(z, candidate, previous.grad).read(dh, previous.value);
  }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float share = at(z, r, c);
    const float fresh = at(candidate, r, c);
    const float d = at(dh, r, c);
    at(z, r, c) = d * (fresh - at(previous.value, r, c)) * sigmoid_slope(share);
    at(candidate, r, c) = d * share * tanh_slope(fresh);
    add_to(at(previous.grad, r, c), d * (1 - share));
  }
};

}  // namespace regard::cuda
