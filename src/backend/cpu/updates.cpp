#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/targets.h"
#include "tensor/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/updates.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regard::cpu::HWY_NAMESPACE {
namespace {

// Work is divided in chunks of a fixed size, so sums are the same with any number of threads.
constexpr int kChunk = 4096;

// *mean = decay * *mean + (1 - decay) * value
struct RunningMean {
  RunningMean(Tensor means, double decay)
      : mean(means.row(0)),
        old_share(static_cast<float>(decay)),
        new_share(static_cast<float>(1 - decay)) {}

  template <class D>
  HWY_INLINE hn::Vec<D> take(D d, int i, hn::Vec<D> value) const {
    const auto next = hn::MulAdd(hn::Set(d, old_share), hn::LoadU(d, mean + i),
                                 hn::Mul(hn::Set(d, new_share), value));
    hn::StoreU(next, d, mean + i);
    return next;
  }

  float* mean;
  float old_share, new_share;
};

class Updates final : public UpdateKernels {
 public:
  explicit Updates(const Team& team) : team_(team) {}

  void sum_squares(Tensor sum, Tensor x) override {
    partial_sums_.resize(divide_up(x.cols, kChunk));
    team_.for_each(divide_up(x.cols, kChunk), kChunk / 4, [&](int chunk) HWY_ATTR {
      const float* part = x.row(0) + ptrdiff_t{chunk} * kChunk;
      partial_sums_[chunk] = dot(part, part, std::min(kChunk, x.cols - chunk * kChunk));
    });
    sum.set(0, 0, std::accumulate(partial_sums_.begin(), partial_sums_.end(), 0.0));
  }

  void sgd(const Update& update) override {
    descend(update, update.rate, [](auto /*d*/, int /*i*/, auto g) HWY_ATTR { return g; });
  }

  void adam(const Update& update, const Adam& adam) override {
    // Both of Adam's bias corrections are folded into the learning rate and epsilon.
    const double correction = std::sqrt(1 - std::pow(adam.beta2, adam.step));
    const auto epsilon = static_cast<float>(adam.epsilon * correction);
    const RunningMean m(adam.m, adam.beta1);
    const RunningMean v(adam.v, adam.beta2);
    descend(update, update.rate * correction / (1 - std::pow(adam.beta1, adam.step)),
            [=](auto d, int i, auto g) HWY_ATTR {
              const auto spread = hn::Sqrt(v.take(d, i, hn::Mul(g, g)));
              return hn::Div(m.take(d, i, g), hn::Add(spread, hn::Set(d, epsilon)));
            });
  }

  void adadelta(const Update& update, const Adadelta& adadelta) override {
    const auto epsilon = static_cast<float>(adadelta.epsilon);
    const RunningMean gradients(adadelta.squared_gradients, adadelta.rho);
    const RunningMean steps(adadelta.squared_steps, adadelta.rho);
    descend(update, update.rate, [=](auto d, int i, auto g) HWY_ATTR {
      const auto ratio = hn::Div(hn::Add(hn::LoadU(d, steps.mean + i), hn::Set(d, epsilon)),
                                 hn::Add(gradients.take(d, i, hn::Mul(g, g)), hn::Set(d, epsilon)));
      const auto step = hn::Mul(hn::Sqrt(ratio), g);
      steps.take(d, i, hn::Mul(step, step));
      return step;
    });
  }

 private:
  // Clips, moves each weight against direction(d, its index, its gradient), and clears the
  // gradient, all in one pass.
  template <class Direction>
  void descend(const Update& update, double rate, const Direction& direction) const {
    const auto scale = static_cast<float>(update.scale());
    const auto length = static_cast<float>(rate);
    const auto kept = static_cast<float>(update.kept);
    float* weights = update.weights.row(0);
    float* gradients = update.gradients.row(0);
    const auto move = [=](auto d, int i) HWY_ATTR {
      const auto way = direction(d, i, hn::Mul(hn::LoadU(d, gradients + i), hn::Set(d, scale)));
      const auto decayed = hn::Mul(hn::LoadU(d, weights + i), hn::Set(d, kept));
      hn::StoreU(hn::NegMulAdd(hn::Set(d, length), way, decayed), d, weights + i);
      hn::StoreU(hn::Zero(d), d, gradients + i);
    };
    const auto move_if_used = [=](auto d, int i) HWY_ATTR {
      const auto idle = hn::Eq(hn::LoadU(d, gradients + i), hn::Zero(d));
      if (hn::AllTrue(d, idle)) return;
      if (hn::AllFalse(d, idle)) return move(d, i);
      for (int lane = i; lane < i + static_cast<int>(hn::Lanes(d)); ++lane) {
        if (gradients[lane] != 0) move(Single(), lane);
      }
    };
    each_stretch(update, [&](int first, int count) HWY_ATTR {
      const auto over_stretch = [=](const auto body) HWY_ATTR {
        each_vector(count, [=](auto d, int offset) HWY_ATTR { body(d, first + offset); });
      };
      update.lazy ? over_stretch(move_if_used) : over_stretch(move);
    });
  }

  // Calls move(first, count) over all weights, and repacks each band of a matrix once updated.
  // A band belongs to the worker in whose chunks it starts.
  template <class Move>
  void each_stretch(const Update& update, const Move& move) const {
    const int size = update.weights.cols;
    team_.parallel_for(divide_up(size, kChunk), kChunk, [&](Share share) HWY_ATTR {
      const int begin = share.begin * kChunk;
      const int end = std::min(size, share.end * kChunk);
      int plain = begin;
      const auto move_plain_until = [&](int until) HWY_ATTR {
        if (plain < std::min(until, end)) move(plain, std::min(until, end) - plain);
      };
      for (const auto& [weight, forward, backward] : update.repackings) {
        const auto start = static_cast<int>(weight.row(0) - update.weights.row(0));
        move_plain_until(start);
        plain = std::max(plain, start + static_cast<int>(weight.size()));
        for (int row = 0; row < weight.rows; row += BandedMatrix::kBandRows) {
          const int first = start + row * weight.cols;
          if (first < begin || first >= end) continue;
          move(first, std::min(BandedMatrix::kBandRows, weight.rows - row) * weight.cols);
          forward->pack_band(weight, row);
          backward->pack_band(weight, row);
        }
      }
      move_plain_until(size);
    });
  }

  Team team_;
  std::vector<double> partial_sums_;
};

}  // namespace

std::unique_ptr<UpdateKernels> new_updates(const Team& team) {
  return std::make_unique<Updates>(team);
}

}  // namespace regard::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regard::cpu {
HWY_EXPORT(new_updates);
std::unique_ptr<UpdateKernels> make_updates(const Team& team) {
  return HWY_DYNAMIC_DISPATCH(new_updates)(team);
}
}  // namespace regard::cpu
#endif
