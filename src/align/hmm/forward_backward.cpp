#include "align/hmm/forward_backward.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace regard {
namespace {

// Four neighbouring positions, which any processor takes at once.
constexpr int kLanes = 4;
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

Lanes load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

void store(float* to, Lanes lanes) { std::memcpy(to, &lanes, sizeof lanes); }

float sum(Lanes lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

}  // namespace

Jumps Jumps::first_guess() {
  Jumps jumps{.anywhere = 1};
  for (int k = 0; k < kWidths; ++k)
    jumps.near[k] = 1 / static_cast<float>(1 + std::abs(k - kReach - 1));
  return jumps;
}

void Jumps::add(const Jumps& other, float weight) {
  for (int k = 0; k < kWidths; ++k) near[k] += weight * other.near[k];
  anywhere += weight * other.anywhere;
}

float Jumps::total() const { return std::accumulate(near.begin(), near.end(), anywhere); }

void ForwardBackward::reset(int positions, int steps) {
  positions_ = positions;
  steps_ = steps;
  width_ = (positions + 2 + kLanes - 1) / kLanes * kLanes;
  clear(emissions_, steps + 1);
  clear(posterior_, steps + 1);
  unlinked_.assign(steps + 1, 0);
  row(emissions_, steps)[positions + 1] = 1;  // the end emits the end
}

void ForwardBackward::run_without_jumps() {
  for (int j = 0; j < steps_; ++j) {
    const std::span<float> t = emissions(j);
    const float total =
        std::accumulate(t.begin(), t.end(), unlinked_[j] * static_cast<float>(size()));
    std::ranges::transform(t, row(posterior_, j) + 1, [=](float p) { return p / total; });
  }
}

void ForwardBackward::run(std::span<const Jumps* const> from) {
  set_transitions(from);
  forward();
  backward();
}

// The jumps that would leave the sentence are shared among the others.
void ForwardBackward::set_transitions(std::span<const Jumps* const> from) {
  clear(transitions_, Jumps::kWidths + 1);
  const int end = positions_ + 1;
  for (int i = 0; i < end; ++i) {
    const Jumps& jumps = *from[i];
    const int first = std::max(0, Jumps::kReach + 1 - i);
    const int last = std::min(Jumps::kWidths - 1, Jumps::kReach + end - i);
    const float scale =
        1 / std::accumulate(&jumps.near[first], &jumps.near[last] + 1, jumps.anywhere);
    for (int k = first; k <= last; ++k) row(transitions_, k)[i] = jumps.near[k] * scale;
    row(transitions_, Jumps::kWidths)[i] = jumps.anywhere * scale / static_cast<float>(end);
  }
}

// Leaves in `posterior_` the probability of jumping to each position.
void ForwardBackward::forward() {
  clear(alpha_, steps_ + 2);
  scales_.resize(steps_ + 1);
  row(alpha_, 0)[0] = 1;
  const int width = width_, stride = width + kMargin;
  const float* near = row(transitions_, Jumps::kReach);
  const float* anywhere = row(transitions_, Jumps::kWidths);
  for (int j = 0; j <= steps_; ++j) {
    const float* alpha = row(alpha_, j);
    const float* t = row(emissions_, j);
    float* arrivals = row(posterior_, j);
    float* next = row(alpha_, j + 1);
    const float unlinked = unlinked_[j];

    Lanes leaving{}, total{};
    for (int i = 0; i < width; i += kLanes) leaving += load(alpha + i) * load(anywhere + i);
    for (int i = 0; i < width; i += kLanes) {
      Lanes arriving = Lanes{} + sum(leaving);
#pragma GCC unroll 16
      for (ptrdiff_t k = -Jumps::kReach; k <= Jumps::kReach; ++k)
        arriving += load(alpha + i - k) * load(near + k * stride + i - k);
      const Lanes here = arriving * load(t + i) + load(alpha + i) * unlinked;
      store(arrivals + i, arriving);
      store(next + i, here);
      total += here;
    }
    const float scale = scales_[j] = 1 / sum(total);
    for (int i = 0; i < width; i += kLanes) store(next + i, load(next + i) * scale);
    if (next[0] < 1e-20F) next[0] = 0;  // it only ever shrinks, and subnormal numbers are slow
  }
}

void ForwardBackward::backward() {
  clear(onward_, steps_ + 1);
  onward_totals_.resize(steps_ + 1);
  clear(beta_, steps_ + 2);
  std::fill_n(row(beta_, steps_ + 1), width_, 1);
  const int width = width_, stride = width + kMargin;
  const float* near = row(transitions_, Jumps::kReach);
  const float* anywhere = row(transitions_, Jumps::kWidths);
  for (int j = steps_; j >= 0; --j) {
    const float* t = row(emissions_, j);
    const float* later = row(beta_, j + 1);
    float* onward = row(onward_, j);
    float* posterior = row(posterior_, j);
    float* beta = row(beta_, j);
    const float scale = scales_[j], unlinked = unlinked_[j] * scale;

    Lanes total{};
    for (int i = 0; i < width; i += kLanes) {
      const Lanes from_here = load(t + i) * load(later + i) * scale;
      store(onward + i, from_here);
      store(posterior + i, load(posterior + i) * from_here);
      total += from_here;
    }
    onward_totals_[j] = sum(total);
    for (int i = 0; i < width; i += kLanes) {
      Lanes rest = load(anywhere + i) * sum(total) + load(later + i) * unlinked;
#pragma GCC unroll 16
      for (ptrdiff_t k = -Jumps::kReach; k <= Jumps::kReach; ++k)
        rest += load(near + k * stride + i) * load(onward + i + k);
      store(beta + i, rest);
    }
  }
}

float ForwardBackward::unlinked_posterior(int j) const {
  const std::span<const float> linked = posterior(j);
  return std::max(0.F, 1 - std::accumulate(linked.begin(), linked.end(), 0.F));
}

std::vector<AttentionRow> ForwardBackward::posteriors() const {
  const auto counts = [](float weight) { return weight >= 1e-4F; };
  std::vector<AttentionRow> rows(steps_);
  for (int j = 0; j < steps_; ++j) {
    const std::span<const float> weights = posterior(j);
    const auto first = std::ranges::find_if(weights, counts);
    if (first == weights.end()) continue;
    const auto end = std::find_if(weights.rbegin(), weights.rend(), counts).base();
    rows[j] = {static_cast<int>(first - weights.begin()), {first, end}};
  }
  return rows;
}

void ForwardBackward::count_jumps(std::span<Jumps* const> from) const {
  for (int i = 0; i <= positions_; i += kLanes) {
    Lanes near[Jumps::kWidths] = {}, anywhere{};
    for (int j = 0; j <= steps_; ++j) {
      const Lanes alpha = load(row(alpha_, j) + i);
      const float* onward = row(onward_, j) + i - Jumps::kReach;
#pragma GCC unroll 16
      for (int k = 0; k < Jumps::kWidths; ++k) near[k] += alpha * load(onward + k);
      anywhere += alpha * onward_totals_[j];
    }
    for (int l = 0; l < kLanes && i + l <= positions_; ++l) {
      Jumps& counts = *from[i + l];
      for (int k = 0; k < Jumps::kWidths; ++k)
        counts.near[k] += near[k][l] * row(transitions_, k)[i + l];
      counts.anywhere += anywhere[l] * row(transitions_, Jumps::kWidths)[i + l];
    }
  }
}

}  // namespace regard
