// A warp takes one head of one query, and on the way back then one head of one key. So each
// gradient is added to by one thread, in a fixed order.
#pragma once

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/heads.h"

namespace regard::cuda {

inline void declare_inputs(const HeadAttention& step, auto& uses) {
  uses.read(step.queries.value, step.keys.value, step.values.value, step.query_spans,
            step.key_spans, step.sentences, step.query_rows, step.key_rows);
}

// One head's arithmetic. Each sum over its columns is made by the `Team`.
struct Head {
  REGARD_PORTABLE Head(const HeadAttention& of, int index)
      : step(of),
        size(of.head_size()),
        first(index * size),
        scale(1 / sqrtf(static_cast<float>(size))) {}

  template <class Team>
  REGARD_PORTABLE float dot(const Tensor& a, int row, const Tensor& b, int other) const {
    return Team().sum(size, [&](int c) { return at(a, row, first + c) * at(b, other, first + c); });
  }
  template <class Team>
  REGARD_PORTABLE float score(int row, int key) const {
    return scale * dot<Team>(step.queries.value, row, step.keys.value, key);
  }
  // The logarithm of the softmax's denominator, for the group's i-th query.
  REGARD_PORTABLE float log_sum(const HeadGroup& group, int i) const {
    const auto e = [&](int j) { return score<OneThread>(group.query_row(i), group.key_row(j)); };
    const float top = Warp().largest(group.keys_seen_by(i), -INFINITY, e);
    return top + logf(Warp().sum(group.keys_seen_by(i), [&](int j) { return expf(e(j) - top); }));
  }
  // The gradient of the weight on the group's j-th key.
  template <class Team>
  REGARD_PORTABLE float dweight(const HeadGroup& group, int row, int j) const {
    const float own = dot<Team>(step.output.grad, row, step.values.value, group.key_row(j));
    if (!step.dlog || !(at(step.weights, row, j) > kLeastGuidedWeight)) return own;
    return own + at(step.dlog, row, j) / (step.heads * at(step.weights, row, j));
  }
  // Row `to` of y gets factor times row `from` of x added.
  REGARD_PORTABLE void add(const Tensor& y, int to, float factor, const Tensor& x, int from) const {
    Warp().each(size, [&](int c) { at(y, to, first + c) += factor * at(x, from, first + c); });
  }

  const HeadAttention& step;
  int size, first;
  float scale;
};

struct AttendHeads {
  static constexpr int kCost = 32;

  HeadAttention step;
  Tensor log_sums;  // scratch, [rows, heads]

  constexpr int tasks() const { return step.groups(); }
  void declare(auto& uses) const {
    declare_inputs(step, uses.write(step.output.value, step.weights, step.extents, log_sums));
  }

  REGARD_PORTABLE void run(ThreadBlock block, int g) const {
    const HeadGroup group(step, g);
    block.each_to_a_warp(group.queries * step.heads,
                         [&](int task) { attend(group, task / step.heads, task % step.heads); });
    if (!step.weights) return;
    block.sync();
    block.each(group.queries * step.longest,
               [&](int task) { keep_mean(group, task / step.longest, task % step.longest); });
  }

  REGARD_PORTABLE void attend(const HeadGroup& group, int i, int h) const {
    const Head head(step, h);
    const int row = group.query_row(i);
    const float log_sum = head.log_sum(group, i);
    if (Warp().leads()) at(log_sums, row, h) = log_sum;
    Warp().each(head.size, [&](int c) { at(step.output.value, row, head.first + c) = 0; });
    for (int j = 0; j < group.keys_seen_by(i); ++j) {
      const int key = group.key_row(j);
      head.add(step.output.value, row, expf(head.score<Warp>(row, key) - log_sum),
               step.values.value, key);
    }
  }

  REGARD_PORTABLE void keep_mean(const HeadGroup& group, int i, int j) const {
    const int row = group.query_row(i);
    float sum = 0;
    for (int h = 0; h < step.heads && j < group.keys_seen_by(i); ++h)
      sum += expf(Head(step, h).score<OneThread>(row, group.key_row(j)) - at(log_sums, row, h));
    at(step.weights, row, j) = sum / step.heads;
    if (j > 0) return;
    at<int>(step.extents, row, 0) = 0;
    at<int>(step.extents, row, 1) = group.keys_seen_by(i);
  }
};

struct AttendHeadsBackward {
  static constexpr int kCost = 32;

  HeadAttention step;
  Tensor log_sums, totals;  // scratch, [rows, heads]. A total is the sum of weight times dweight

  constexpr int tasks() const { return step.groups() * step.heads; }
  void declare(auto& uses) const {
    uses.write(step.queries.grad, step.keys.grad, step.values.grad, log_sums, totals);
    declare_inputs(step, uses.read(step.output.grad, step.weights, step.dlog));
  }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    const HeadGroup group(step, task / step.heads);
    block.each_to_a_warp(group.queries, [&](int i) { to_query(group, i, task % step.heads); });
    block.sync();
    block.each_to_a_warp(group.keys, [&](int j) { to_key(group, j, task % step.heads); });
  }

  REGARD_PORTABLE void to_query(const HeadGroup& group, int i, int h) const {
    const Head head(step, h);
    const int row = group.query_row(i);
    const float log_sum = head.log_sum(group, i);
    const float total = Warp().sum(group.keys_seen_by(i), [&](int j) {
      return expf(head.score<OneThread>(row, group.key_row(j)) - log_sum) *
             head.dweight<OneThread>(group, row, j);
    });
    if (Warp().leads()) {
      at(log_sums, row, h) = log_sum;
      at(totals, row, h) = total;
    }
    for (int j = 0; j < group.keys_seen_by(i); ++j) {
      const float p = expf(head.score<Warp>(row, group.key_row(j)) - log_sum);
      head.add(step.queries.grad, row, head.scale * p * (head.dweight<Warp>(group, row, j) - total),
               step.keys.value, group.key_row(j));
    }
  }

  REGARD_PORTABLE void to_key(const HeadGroup& group, int j, int h) const {
    const Head head(step, h);
    const int key = group.key_row(j);
    for (int i = group.first_to_see(j); i < group.queries; ++i) {
      const int row = group.query_row(i);
      const float p = expf(head.score<Warp>(row, key) - at(log_sums, row, h));
      const float dscore = p * (head.dweight<Warp>(group, row, j) - at(totals, row, h));
      head.add(step.keys.grad, key, head.scale * dscore, step.queries.value, row);
      head.add(step.values.grad, key, p, step.output.grad, row);
    }
  }
};

}  // namespace regard::cuda
