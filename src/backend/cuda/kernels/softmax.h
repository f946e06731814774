#pragma once

#include <cstring>

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/softmax.h"

namespace regard::cuda {

// The log-probabilities of one row of logits.
struct RowSoftmax {
  REGARD_PORTABLE RowSoftmax(ThreadBlock block, const Tensor& logits, int r)
      : top(block.largest(logits.cols, -INFINITY, [&](int c) { return at(logits, r, c); })),
        log_total(
            logf(block.sum(logits.cols, [&](int c) { return expf(at(logits, r, c) - top); }))) {}

  constexpr float operator()(float logit) const { return (logit - top) - log_total; }

  float top, log_total;
};

struct Loss {
  static constexpr int kCost = 8;

  Tensor losses, logits, targets;
  float smoothing, gradient_scale;
  int spread;  // the columns that smoothing is spread over

  constexpr int tasks() const { return logits.rows; }
  void declare(auto& uses) const { uses.write(losses, logits).read(targets); }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const int target = at<int>(targets, r);
    const float target_logit = at(logits, r, target);
    const RowSoftmax log_p(block, logits, r);
    const float floor = smoothing / spread;
    float smoothed = -(1 - smoothing) * log_p(target_logit);
    if (smoothing > 0) {
      smoothed -= floor * block.sum(spread, [&](int c) { return log_p(at(logits, r, c)); });
    }
    if (block.leads()) {
      at(losses, r, 0) = -log_p(target_logit);
      at(losses, r, 1) = smoothed;
    }
    if (gradient_scale == 0) return;
    block.each_fetched(
        logits.cols, [&](int c) { return at(logits, r, c); },
        [&](int c, float logit) {
          const float wanted = (c < spread ? floor : 0) + (c == target ? 1 - smoothing : 0);
          at(logits, r, c) = gradient_scale * (expf(log_p(logit)) - wanted);
        });
  }
};

struct LogSoftmax {
  static constexpr int kCost = 8;

  Tensor logits;

  constexpr int tasks() const { return logits.rows; }
  void declare(auto& uses) const { uses.write(logits); }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const RowSoftmax log_p(block, logits, r);
    block.each_fetched(
        logits.cols, [&](int c) { return at(logits, r, c); },
        [&](int c, float logit) { at(logits, r, c) = log_p(logit); });
  }
};

// log(exp(a) + exp(b))
REGARD_PORTABLE float log_add(float a, float b) {
  const float high = std::max(a, b);
  return high + log1pf(expf(std::min(a, b) - high));
}

// Adds one member to an ensemble's sum, and divides that by `count`.
struct Mix {
  Tensor y, sum, member;
  Mixture mixture;
  float count;

  void declare(auto& uses) const { uses.write(y).read(sum, member); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float a = at(sum, r, c);
    const float b = at(member, r, c);
    at(y, r, c) = mixture == Mixture::logits ? (a + b) / count : log_add(a, b) - logf(count);
  }
};

// Runs over the rows and the banned columns.
struct Bar {
  Tensor scores, columns;

  void declare(auto& uses) const { uses.write(scores).read(columns); }
  REGARD_PORTABLE void operator()(int r, int i) const {
    at(scores, r, at<int>(columns, i)) = -INFINITY;
  }
};

struct TopK {
  static constexpr int kCost = 16;

  Tensor best, columns, scores;

  constexpr int tasks() const { return scores.rows; }
  void declare(auto& uses) const { uses.write(best, columns).read(scores); }

  // A sort key: larger for a higher score, then for a lower column; 0 for minus infinity.
  REGARD_PORTABLE static uint64_t sort_key(float score, int column) {
    const float unsigned_zero = score + 0.0F;
    uint32_t bits = 0;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    const uint64_t rising = score < 0 ? ~bits : bits | 0x80000000U;
    return score > -INFINITY ? rising << 32 | ~static_cast<uint32_t>(column) : 0;
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    uint64_t taken = ~uint64_t{0};
    for (int i = 0; i < best.cols; ++i) {
      taken = block.largest(scores.cols, uint64_t{0}, [&](int c) {
        const uint64_t own = sort_key(at(scores, r, c), c);
        return own < taken ? own : 0;
      });
      if (!block.leads()) continue;
      const int column = at<int>(columns, r, i) = static_cast<int>(~taken);
      at(best, r, i) = column < 0 ? -INFINITY : at(scores, r, column);
    }
  }
};

}  // namespace regard::cuda
