// A block takes one row: a warp for each source position, and then a thread for each column.
#pragma once

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/attention.h"

namespace regard::cuda {

inline void declare_inputs(const AttentionStep& step, auto& uses) {
  uses.read(step.query.value, step.keys.value, step.values.value, step.v, step.u.value, step.spans,
            step.sentences);
}

struct Attend {
  static constexpr int kCost = 8;

  AttentionStep step;
  Tensor scores;  // scratch, shaped as the weights

  constexpr int tasks() const { return step.query.rows(); }
  void declare(auto& uses) const {
    declare_inputs(step,
                   uses.write(step.context.value, step.weights, step.probs, step.extents, scores));
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const RowWindow window(step, r);
    block.each_to_a_warp(window.size, [&](int i) {
      const float e = score(r, window, i);
      if (Warp().leads()) at(scores, r, i) = e;
    });
    block.sync();
    weigh(block, r, window);
    block.sync();
    block.each(step.values.cols(), [&](int c) {
      at(step.context.value, r, c) = OneThread().sum(window.size, [&](int i) {
        return at(step.weights, r, i) * at(step.values.value, window.first_row + i, c);
      });
    });
  }

  REGARD_PORTABLE float score(int r, const RowWindow& window, int i) const {
    const auto q = [&](int c) { return at(step.query.value, r, c); };
    const auto k = [&](int c) { return at(step.keys.value, window.first_row + i, c); };
    if (step.comparison == Comparison::slots) return q(window.first_slot + i);
    if (step.comparison == Comparison::dot) {
      return Warp().sum(step.query.cols(), [&](int c) { return q(c) * k(c); });
    }
    return Warp().sum(step.query.cols(),
                      [&](int c) { return at(step.v, 0, c) * tanhf(q(c) + k(c)); });
  }

  // Each warp works out the sums for itself, which is quicker than sharing them.
  REGARD_PORTABLE void weigh(ThreadBlock block, int r, const RowWindow& window) const {
    const Warp warp;
    const float top = warp.largest(window.size, -INFINITY, [&](int i) { return at(scores, r, i); });
    const auto raised = [&](int i) { return expf(at(scores, r, i) - top); };
    const float total = warp.sum(window.size, raised);

    const bool predicted = step.window.kind == WindowKind::predicted;
    const auto gaussian = [&](int i) {  // eq. 10
      const auto distance = static_cast<float>(window.distance(i));
      return expf(-distance * distance / static_cast<float>(2 * step.window.variance()));
    };
    float weighted_total = total;
    if (predicted && step.window.renormalize) {
      weighted_total = warp.sum(window.size, [&](int i) { return raised(i) * gaussian(i); });
    }
    block.each(step.weights.cols, [&](int i) {
      const float share = i < window.size ? raised(i) : 0;
      at(step.probs, r, i) = share / total;
      at(step.weights, r, i) = (predicted ? share * gaussian(i) : share) / weighted_total;
    });
    if (!block.leads()) return;
    at<int>(step.extents, r, 0) = window.first;
    at<int>(step.extents, r, 1) = window.size;
  }
};

struct AttendBackward {
  static constexpr int kCost = 8;

  AttentionStep step;
  Tensor dv;
  Tensor dlog;  // scratch: the gradient of each log-weight

  constexpr int tasks() const { return step.query.rows(); }
  void declare(auto& uses) const {
    uses.write(step.query.grad, step.keys.grad, step.values.grad, step.u.grad, dv, dlog);
    declare_inputs(step, uses.read(step.context.grad, step.weights, step.probs, step.dlog));
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const RowWindow window(step, r);
    const Warp warp;
    block.each_to_a_warp(window.size, [&](int i) {
      const float weight = at(step.weights, r, i);
      const float dweight = warp.sum(step.values.cols(), [&](int c) {
        return at(step.context.grad, r, c) * at(step.values.value, window.first_row + i, c);
      });
      if (warp.leads()) at(dlog, r, i) = weight * dweight + at(step.dlog, r, i);
    });
    block.sync();

    const float total = warp.sum(window.size, [&](int i) { return at(dlog, r, i); });
    const Tensor normalized = step.window.renormalize ? step.weights : step.probs;
    const auto de = [&](int i) { return at(dlog, r, i) - at(normalized, r, i) * total; };
    score_backward(block, r, window, de);
    block.each(step.values.grad.cols, [&](int c) {
      const float dcontext = at(step.context.grad, r, c);
      add_down(step.values.grad, window, c,
               [&](int i) { return at(step.weights, r, i) * dcontext; });
    });

    if (step.window.kind != WindowKind::predicted) return;
    const float dposition = warp.sum(window.size, [&](int i) {
      const float dgaussian = step.window.renormalize ? de(i) : at(dlog, r, i);
      return dgaussian * static_cast<float>(window.distance(i));
    });
    const auto slope = static_cast<float>(window.slope() / step.window.variance());
    if (block.leads()) add_to(at(step.u.grad, r), dposition * slope);
  }

  template <class Gradient>
  REGARD_PORTABLE void score_backward(ThreadBlock block, int r, const RowWindow& window,
                                      const Gradient& de) const {
    if (step.comparison == Comparison::slots) {
      block.each(window.size,
                 [&](int i) { add_to(at(step.query.grad, r, window.first_slot + i), de(i)); });
      return;
    }
    const OneThread alone;
    block.each(step.query.cols(), [&](int c) {
      const float q = at(step.query.value, r, c);
      const auto k = [&](int i) { return at(step.keys.value, window.first_row + i, c); };
      float& dq = at(step.query.grad, r, c);
      if (step.comparison == Comparison::dot) {
        add_to(dq, alone.sum(window.size, [&](int i) { return de(i) * k(i); }));
        add_down(step.keys.grad, window, c, [&](int i) { return de(i) * q; });
        return;
      }
      const float v = at(step.v, 0, c);
      const auto hidden = [&](int i) { return tanhf(q + k(i)); };
      at(dv, r, c) = alone.sum(window.size, [&](int i) { return de(i) * hidden(i); });
      add_to(dq, add_down(step.keys.grad, window, c,
                          [&](int i) { return de(i) * v * (1 - hidden(i) * hidden(i)); }));
    });
  }

  // Adds term(i) to column c of the window's i-th row, and returns the terms' sum.
  template <class Term>
  REGARD_PORTABLE static float add_down(const Tensor& gradient, const RowWindow& window, int c,
                                        const Term& term) {
    float sum = 0;
    OneThread().each_fetched(window.size, term, [&](int i, float value) {
      add_to(at(gradient, window.first_row + i, c), value);
      sum += value;
    });
    return sum;
  }
};

struct Guide {
  Var u;
  Tensor places;
  float scale;

  void declare(auto& uses) const { uses.write(u.grad).read(u.value, places); }
  REGARD_PORTABLE void operator()(int r, int /*c*/) const {
    add_to(at(u.grad, r), scale * (sigmoid(at(u.value, r)) - at(places, r)));
  }
};

struct Pull {
  Tensor dlog, extents, positions;
  float scale;

  void declare(auto& uses) const { uses.write(dlog).read(extents, positions); }
  REGARD_PORTABLE void operator()(int r, int i) const {
    add_to(at(dlog, r, i), -scale * share_of_positions(extents, positions, r, i));
  }
};

}  // namespace regard::cuda
