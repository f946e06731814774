// A query's arithmetic is the same in a whole sentence as alone, so search gives the bits that
// scoring gives. The forward pass is the same on every processor too.
#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/heads.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

constexpr int kKeysTogether = 4;
// The backward pass adds to a key's gradient once for so many queries.
constexpr int kQueriesTogether = 32;

// One head's columns of some rows.
struct HeadRows {
  const float* operator[](int index) const { return rows[index] + first; }

  const float* const* rows;
  int first, size;
};

// to[k] = sum_by_halves() of the k-th vector.
template <class D>
HWY_INLINE void store_sums(D d, float* to, hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> c, hn::Vec<D> e) {
#if HWY_TARGET == HWY_SCALAR
  for (const auto& sum : {a, b, c, e}) hn::StoreU(sum, d, to++);
#else
  if constexpr (hn::MaxLanes(D()) > kKeysTogether) {
    const hn::Half<D> half;
    const auto fold = [=](hn::Vec<D> v) HWY_ATTR {
      return hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v));
    };
    store_sums(half, to, fold(a), fold(b), fold(c), fold(e));
  } else {
    const auto pair = [=](hn::Vec<D> x, hn::Vec<D> y) HWY_ATTR {
      return hn::Add(hn::InterleaveLower(d, x, y), hn::InterleaveUpper(d, x, y));
    };
    hn::StoreU(pair(pair(a, c), pair(b, e)), d, to);
  }
#endif
}

// to[j] = x . rows[j]. It goes on to a multiple of kKeysTogether.
void dot_each(float* to, const float* x, HeadRows rows, int count) {
  const Wide d;
  const int whole = rows.size / PortableSums::kCount * PortableSums::kCount;
  for (int j = 0; j < count; j += kKeysTogether) {
    const float* const own[] = {rows[j], rows[j + 1], rows[j + 2], rows[j + 3]};
    PortableSums sums[kKeysTogether];
    for (int c = 0; c < whole; c += PortableSums::kCount) {
#pragma GCC unroll 4
      for (int k = 0; k < kKeysTogether; ++k) {
        sums[k].add(c, [&](int at) HWY_ATTR {
          return hn::Mul(hn::LoadU(d, x + at), hn::LoadU(d, own[k] + at));
        });
      }
    }
    store_sums(d, to + j, sums[0].folded(), sums[1].folded(), sums[2].folded(), sums[3].folded());
    for (int c = whole; c < rows.size; ++c) {
      for (int k = 0; k < kKeysTogether; ++k) to[j + k] += x[c] * own[k][c];
    }
  }
}

// The factors of a weighted sum, `stride` apart.
struct Factors {
  const float* values;
  int count;
  ptrdiff_t stride = 1;
};

// Adds to kVectors vectors at a time while they fit, from column c on.
template <int kVectors, class D>
HWY_INLINE void add_columns(D d, float* y, Factors factors, HeadRows rows, int& c) {
  constexpr ptrdiff_t kWidth = hn::MaxLanes(D());
  for (; c + kVectors * kWidth <= rows.size; c += kVectors * kWidth) {
    hn::Vec<D> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[v] = hn::LoadU(d, y + c + v * kWidth);
    for (int j = 0; j < factors.count; ++j) {
      const auto factor = hn::Set(d, factors.values[j * factors.stride]);
      const float* row = rows[j] + c;
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v)
        sums[v] = Unfused::mul_add(factor, hn::LoadU(d, row + v * kWidth), sums[v]);
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, y + c + v * kWidth);
  }
}

// y += the sum of factors[j] * rows[j]
void add_weighted(float* y, Factors factors, HeadRows rows) {
  int c = 0;
  add_columns<4>(Wide(), y, factors, rows, c);
  add_columns<2>(Wide(), y, factors, rows, c);
  add_columns<1>(Wide(), y, factors, rows, c);
  add_columns<1>(Single(), y, factors, rows, c);
}

// The softmax of scale * x, in place. It goes on to the end of a vector.
void softmax_of(float* x, int count, float scale) {
  const Wide d;
  const auto score = [=](int j) HWY_ATTR {
    return hn::IfThenElse(hn::FirstN(d, count - j), hn::LoadU(d, x + j), hn::Set(d, kNever));
  };
  auto most = score(0);
  for (int j = kLanes; j < count; j += kLanes) most = hn::Max(most, score(j));
  most = hn::MaxOfLanes(d, most);
  PortableSums sums;
  for (int first = 0; first < count; first += PortableSums::kCount) {
    sums.add(first, [=](int j) HWY_ATTR {
      if (j >= count) return hn::Zero(d);
      const auto exponent = hn::Mul(hn::Sub(score(j), most), hn::Set(d, scale));
      const auto raised =
          hn::IfThenElseZero(hn::FirstN(d, count - j), exp_of<Unfused>(d, exponent));
      hn::StoreU(raised, d, x + j);
      return raised;
    });
  }
  const auto share = hn::Set(d, 1 / sum_by_halves(d, sums.folded()));
  for (int j = 0; j < count; j += kLanes) hn::StoreU(hn::Mul(hn::LoadU(d, x + j), share), d, x + j);
}

// Turns the gradient of softmax_of()'s result p into that of its argument.
void softmax_of_backward(float* dp, const float* p, int count, float scale) {
  const Wide d;
  const auto dlog = [=](int j) HWY_ATTR {
    return hn::IfThenElseZero(hn::FirstN(d, count - j),
                              hn::Mul(hn::LoadU(d, p + j), hn::LoadU(d, dp + j)));
  };
  auto total = hn::Zero(d);
  for (int j = 0; j < count; j += kLanes) total = hn::Add(total, dlog(j));
  total = hn::SumOfLanes(d, total);
  for (int j = 0; j < count; j += kLanes) {
    const auto dscore = hn::NegMulAdd(hn::LoadU(d, p + j), total, dlog(j));
    hn::StoreU(hn::Mul(dscore, hn::Set(d, scale)), d, dp + j);
  }
}

// In training a group's rows are far apart and long out of the caches, and waiting for them one by
// one takes longer than the arithmetic. This asks for one head's columns of them all.
HWY_INLINE void prefetch(const HeadGroup& group, int head, Tensor Var::*part) {
  constexpr int kLine = kCacheLine / sizeof(float);
  const HeadAttention& step = group.step;
  for (int c = head * step.head_size(); c < (head + 1) * step.head_size(); c += kLine) {
    for (int i = 0; i < group.queries; ++i) {
      __builtin_prefetch((step.queries.*part).row(group.query_row(i)) + c, 0, 2);
      __builtin_prefetch((step.output.*part).row(group.query_row(i)) + c, 0, 2);
    }
    for (int j = 0; j < group.keys; ++j) {
      __builtin_prefetch((step.keys.*part).row(group.key_row(j)) + c, 0, 2);
      __builtin_prefetch((step.values.*part).row(group.key_row(j)) + c, 0, 2);
    }
  }
}

// What one thread needs to take a group at a time.
class HeadWorker {
 public:
  void prepare(const HeadAttention& step) {
    size_ = step.head_size();
    scale_ = 1 / std::sqrt(static_cast<float>(size_));
    width_ = round_up(step.longest, std::max(kLanes, kKeysTogether));
    keys_.resize(width_);
    values_.resize(width_);
    scores_.resize(std::max(scores_.size(), std::max<size_t>(step.heads, kScoreRows) * width_));
  }

  // Each stage goes over all heads, so that one's latency hides behind the next.
  void attend(const HeadGroup& group) {
    const HeadAttention& step = group.step;
    find_keys(group);
    for (int h = 0; step.output.grad && h < step.heads; ++h) prefetch(group, h, &Var::value);
    for (int i = 0; i < group.queries; ++i) {
      const int row = group.query_row(i);
      const int seen = group.keys_seen_by(i);
      const float* q = step.queries.value.row(row);
      float* output = step.output.value.row(row);
      std::fill_n(output, step.output.cols(), 0.0F);
      for (int h = 0, c = 0; h < step.heads; ++h, c += size_)
        dot_each(scores(h), q + c, {keys_.data(), c, size_}, seen);
      for (int h = 0; h < step.heads; ++h) softmax_of(scores(h), seen, scale_);
      for (int h = 0, c = 0; h < step.heads; ++h, c += size_)
        add_weighted(output + c, {scores(h), seen}, {values_.data(), c, size_});
      if (step.weights) keep_mean(step, row, seen);
    }
  }

  void attend_backward(const HeadGroup& group, int first_head, int end_head) {
    find_keys(group);
    for (int head = first_head; head < end_head; ++head) {
      prefetch(group, head, &Var::value);
      prefetch(group, head, &Var::grad);
      for (int i = 0; i < group.queries; i += kQueriesTogether)
        go_back(group, head * size_, i, std::min(kQueriesTogether, group.queries - i));
    }
  }

 private:
  static constexpr int kScoreRows = 2 * kQueriesTogether;

  float* scores(int row) { return scores_.data() + ptrdiff_t{row} * width_; }
  float* dscores(int row) { return scores(kQueriesTogether + row); }

  // The last is repeated, for dot_each().
  void find_keys(const HeadGroup& group) {
    for (int j = 0; j < round_up(group.keys, kKeysTogether); ++j) {
      const int row = group.key_row(std::min(j, group.keys - 1));
      keys_[j] = group.step.keys.value.row(row);
      values_[j] = group.step.values.value.row(row);
    }
  }

  void keep_mean(const HeadAttention& step, int row, int seen) {
    float* mean = step.weights.row(row);
    std::fill_n(mean, step.weights.cols, 0.0F);
    for (int h = 0; h < step.heads; ++h)
      add_scaled(mean, 1 / static_cast<float>(step.heads), scores(h), seen);
    step.extents.index(row, 0) = 0;
    step.extents.index(row, 1) = seen;
  }

  // For the head at column c, and `count` queries from `first` on.
  void go_back(const HeadGroup& group, int c, int first, int count) {
    const HeadAttention& step = group.step;
    const float* queries[kQueriesTogether];
    const float* doutputs[kQueriesTogether];
    const auto seen = [&](int i) { return group.keys_seen_by(first + i); };
    for (int i = 0; i < count; ++i) {
      const int row = group.query_row(first + i);
      queries[i] = step.queries.value.row(row);
      doutputs[i] = step.output.grad.row(row);
      dot_each(scores(i), queries[i] + c, {keys_.data(), c, size_}, seen(i));
      dot_each(dscores(i), doutputs[i] + c, {values_.data(), c, size_}, seen(i));
      if (step.dlog) add_guide(dscores(i), step, row, seen(i));
    }
    for (int i = 0; i < count; ++i) {
      softmax_of(scores(i), seen(i), scale_);
      softmax_of_backward(dscores(i), scores(i), seen(i), scale_);
    }
    for (int i = 0; i < count; ++i) {
      add_weighted(step.queries.grad.row(group.query_row(first + i)) + c, {dscores(i), seen(i)},
                   {keys_.data(), c, size_});
    }
    for (int j = 0; j < seen(count - 1); ++j) {
      const int i = std::max(0, group.first_to_see(j) - first);
      add_weighted(step.keys.grad.row(group.key_row(j)) + c, {dscores(i) + j, count - i, width_},
                   {queries + i, c, size_});
      add_weighted(step.values.grad.row(group.key_row(j)) + c, {scores(i) + j, count - i, width_},
                   {doutputs + i, c, size_});
    }
  }

  static void add_guide(float* dp, const HeadAttention& step, int row, int seen) {
    const float* mean = step.weights.row(row);
    const float* dlog = step.dlog.row(row);
    for (int j = 0; j < seen; ++j) {
      if (dlog[j] != 0 && mean[j] > kLeastGuidedWeight)
        dp[j] += dlog[j] / (static_cast<float>(step.heads) * mean[j]);
    }
  }

  int size_ = 0, width_ = 0;
  float scale_ = 0;
  std::vector<const float*> keys_, values_;
  std::vector<float> scores_;
};

class Heads final : public HeadKernels {
 public:
  explicit Heads(const Team& team) : team_(team), workers_(team.size()) {}

  void attend(const HeadAttention& step) override {
    for (HeadWorker& worker : workers_) worker.prepare(step);
    team_.parallel_for(step.groups(), step.heads * head_cost(step), [&](Share share) HWY_ATTR {
      for (int g = share.begin; g < share.end; ++g) workers_[share.worker].attend({step, g});
    });
  }

  // A task is one head of one group.
  void attend_backward(const HeadAttention& step) override {
    for (HeadWorker& worker : workers_) worker.prepare(step);
    const int heads = step.heads;
    team_.parallel_for(step.groups() * heads, 3 * head_cost(step), [&](Share share) HWY_ATTR {
      for (int g = share.begin / heads; g * heads < share.end; ++g) {
        workers_[share.worker].attend_backward({step, g}, std::max(0, share.begin - g * heads),
                                               std::min(heads, share.end - g * heads));
      }
    });
  }

 private:
  static int64_t head_cost(const HeadAttention& step) {
    const int64_t queries = step.queries.rows() / std::max(1, step.groups());
    return queries * (50 + step.longest * step.head_size() / 4);
  }

  Team team_;
  std::vector<HeadWorker> workers_;
};

}  // namespace

std::unique_ptr<HeadKernels> new_heads(const Team& team) { return std::make_unique<Heads>(team); }

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_heads);
std::unique_ptr<HeadKernels> make_heads(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_heads)(team);
}
}  // namespace regard::cpu
#endif
