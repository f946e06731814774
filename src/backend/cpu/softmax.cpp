#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/softmax.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// Three passes over a row that stays in cache: the maximum, the exponentials, the gradient.
void cross_entropy_row(float* losses, float* logits, int size, int target, CrossEntropy how) {
  const float most = largest(logits, size);
  const float chosen = logits[target];
  const int spread = how.vocabulary > 0 ? how.vocabulary : size;
  double mean = 0;
  if (how.smoothing > 0) {
    mean =
        sum_over(spread, [=](auto d, int i) HWY_ATTR { return hn::LoadU(d, logits + i); }) / spread;
  }
  const double sum = exponentiate(logits, size, most);
  const double surprise = std::log(sum) + (most - chosen);
  losses[0] = static_cast<float>(surprise);
  losses[1] = static_cast<float>(surprise + how.smoothing * (chosen - mean));
  if (how.gradient_scale == 0) return;

  const auto factor = static_cast<float>(how.gradient_scale / sum);
  const auto floor = static_cast<float>(-how.gradient_scale * how.smoothing / spread);
  each_vector(spread, [=](auto d, int i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::LoadU(d, logits + i), hn::Set(d, factor), hn::Set(d, floor)), d,
               logits + i);
  });
  for (int c = spread; c < size; ++c) logits[c] *= factor;
  logits[target] -= static_cast<float>(how.gradient_scale * (1 - how.smoothing));
}

float log_sum_of_exponentials(const float* logits, int size, float most) {
  return std::log(sum_over(size, [=](auto d, int i) HWY_ATTR {
    return exp_of(d, hn::Sub(hn::LoadU(d, logits + i), hn::Set(d, most)));
  }));
}

void log_softmax_row(float* logits, int size) {
  const float most = largest(logits, size);
  const float log_sum = log_sum_of_exponentials(logits, size, most);
  each_vector(size, [=](auto d, int i) HWY_ATTR {
    const auto shifted = hn::Sub(hn::LoadU(d, logits + i), hn::Set(d, most));
    hn::StoreU(hn::Sub(shifted, hn::Set(d, log_sum)), d, logits + i);
  });
}

void mix_row(float* y, int size, std::span<const Tensor> members, int r, Mixture mixture) {
  const float share = 1.0F / static_cast<float>(members.size());
  each_vector(size, [=](auto d, int i) HWY_ATTR {
    auto sum = hn::Zero(d);
    if (mixture == Mixture::logits) {
      for (const Tensor& member : members) sum = hn::Add(sum, hn::LoadU(d, member.row(r) + i));
      hn::StoreU(hn::Mul(sum, hn::Set(d, share)), d, y + i);
      return;
    }
    auto most = hn::Set(d, kNever);
    for (const Tensor& member : members) most = hn::Max(most, hn::LoadU(d, member.row(r) + i));
    for (const Tensor& member : members) {
      sum = hn::Add(sum, exp_of(d, hn::Sub(hn::LoadU(d, member.row(r) + i), most)));
    }
    hn::StoreU(hn::Add(most, hn::Log(d, hn::Mul(sum, hn::Set(d, share)))), d, y + i);
  });
}

// A binary heap in the caller's two arrays, with the worst of the best scores on top.
struct WorstFirst {
  float* scores;
  int32_t* columns;

  static bool is_worse(float a, int32_t a_column, float b, int32_t b_column) {
    return static_cast<int>(a < b) |
           (static_cast<int>(a == b) & static_cast<int>(a_column > b_column));
  }

  void replace_top(int size, float score, int32_t column) const {
    int place = 0;
    for (int child = 1; child < size; child = 2 * place + 1) {
      const int other = std::min(child + 1, size - 1);
      child += is_worse(scores[other], columns[other], scores[child], columns[child]) ? 1 : 0;
      if (!is_worse(scores[child], columns[child], score, column)) break;
      scores[place] = scores[child];
      columns[place] = columns[child];
      place = child;
    }
    scores[place] = score;
    columns[place] = column;
  }

  void sort_best_first(int size) const {
    while (--size > 0) {
      replace_top(size, std::exchange(scores[size], scores[0]),
                  std::exchange(columns[size], columns[0]));
    }
  }
};

// Calls take(column) for each score that beats `least`, which it may raise. Few do, so most vectors
// are passed over after one comparison.
template <class Take>
void for_each_above(const float* least, const float* scores, int size, const Take& take) {
  each_vector(size, [=](auto d, int first) HWY_ATTR {
    if (hn::AllFalse(d, hn::Gt(hn::LoadU(d, scores + first), hn::Set(d, *least)))) return;
    for (int c = first; c < first + static_cast<int>(hn::Lanes(d)); ++c) {
      if (scores[c] > *least) take(c);
    }
  });
}

// Insertion is quickest for a usual beam, but its time grows with the square of k.
template <class IsBarred>
void top_k_row(float* best, int32_t* columns, int k, const float* scores, int size,
               const IsBarred& is_barred) {
  constexpr int kMostByInsertion = 64;
  std::fill_n(best, k, kNever);
  std::fill_n(columns, k, -1);
  if (k > kMostByInsertion) {
    const WorstFirst heap{best, columns};
    for_each_above(best, scores, size, [=](int c) {
      if (!is_barred(c)) heap.replace_top(k, scores[c], c);
    });
    return heap.sort_best_first(k);
  }
  for_each_above(best + k - 1, scores, size, [=](int c) {
    if (is_barred(c)) return;
    int place = k - 1;
    for (; place > 0 && scores[c] > best[place - 1]; --place) {
      best[place] = best[place - 1];
      columns[place] = columns[place - 1];
    }
    best[place] = scores[c];
    columns[place] = c;
  });
}

// Two read-only passes suffice, since top-k also finds the maximum that softmax needs.
void best_of_softmax_row(float* best, int32_t* columns, int k, float* logits, int size,
                         Tensor banned) {
  const auto is_barred = [&](int column) {
    for (int i = 0; i < banned.rows; ++i) {
      if (banned.index(i) == column + 1) return true;
    }
    return false;
  };
  top_k_row(best, columns, k, logits + 1, size - 1, is_barred);
  float most = std::max(logits[0], best[0]);
  for (int i = 0; i < banned.rows; ++i) most = std::max(most, logits[banned.index(i)]);
  const float log_sum = log_sum_of_exponentials(logits, size, most);
  for (int i = 0; i < k; ++i) best[i] = best[i] - most - log_sum;
  logits[0] = logits[0] - most - log_sum;
}

class Softmax final : public SoftmaxKernels {
 public:
  explicit Softmax(const Team& team) : team_(team) {}

  void cross_entropy(Tensor losses, Tensor logits, Tensor targets, CrossEntropy how) override {
    team_.for_each(logits.rows, int64_t{2} * logits.cols, [&](int r) HWY_ATTR {
      cross_entropy_row(losses.row(r), logits.row(r), logits.cols, targets.index(r), how);
    });
  }

  void log_softmax(Tensor logits) override {
    team_.for_each(logits.rows, int64_t{2} * logits.cols,
                   [&](int r) HWY_ATTR { log_softmax_row(logits.row(r), logits.cols); });
  }

  void mix(Tensor y, std::span<const Tensor> members, Mixture mixture) override {
    team_.for_each(y.rows, y.cols,
                   [&](int r) HWY_ATTR { mix_row(y.row(r), y.cols, members, r, mixture); });
  }

  void bar(Tensor scores, Tensor columns) override {
    team_.for_each(scores.rows, columns.rows, [&](int r) {
      for (int i = 0; i < columns.rows; ++i) scores.row(r)[columns.index(i)] = kNever;
    });
  }

  void top_k(Tensor best, Tensor columns, Tensor scores) override {
    team_.for_each(scores.rows, scores.cols / 4 + 50 * best.cols, [&](int r) HWY_ATTR {
      top_k_row(best.row(r), columns.row<int32_t>(r), best.cols, scores.row(r), scores.cols,
                [](int /*column*/) { return false; });
    });
  }

  void best_of_softmax(Tensor best, Tensor columns, Tensor logits, Tensor banned) override {
    team_.for_each(logits.rows, logits.cols + 50 * best.cols, [&](int r) HWY_ATTR {
      best_of_softmax_row(best.row(r), columns.row<int32_t>(r), best.cols, logits.row(r),
                          logits.cols, banned);
    });
  }

 private:
  Team team_;
};

}  // namespace

std::unique_ptr<SoftmaxKernels> new_softmax(const Team& team) {
  return std::make_unique<Softmax>(team);
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_softmax);
std::unique_ptr<SoftmaxKernels> make_softmax(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_softmax)(team);
}
}  // namespace regard::cpu
#endif
