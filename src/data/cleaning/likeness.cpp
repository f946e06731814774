#include "data/cleaning/likeness.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regard {
namespace {

constexpr size_t kFeatures = std::tuple_size_v<Evidence>;
using Coefficients = std::array<double, kFeatures>;

double log_odds_of(const Evidence& x, const Coefficients& w) {
  return std::inner_product(w.begin(), w.end(), x.begin(), 0.0);
}

// Of a matrix that is positive definite, by Gauss's elimination. Only its upper half is read.
Coefficients solve_symmetric(std::array<Coefficients, kFeatures> a, Coefficients b) {
  for (size_t i = 0; i < kFeatures; ++i) {
    for (size_t j = i + 1; j < kFeatures; ++j) {
      const double factor = a[i][j] / a[i][i];
      for (size_t k = j; k < kFeatures; ++k) a[j][k] -= factor * a[i][k];
      b[j] -= factor * b[i];
    }
  }
  for (size_t i = kFeatures; i-- > 0;) {
    for (size_t k = i + 1; k < kFeatures; ++k) b[i] -= a[i][k] * b[k];
    b[i] /= a[i][i];
  }
  return b;
}

// Of logistic regression.
void newton_step(Coefficients& w, std::span<const Evidence> yes, std::span<const Evidence> no) {
  constexpr double kRidge = 1;
  Coefficients gradient{};
  std::array<Coefficients, kFeatures> hessian{};
  const auto add = [&](const Evidence& x, double label) {
    const double p = 1 / (1 + std::exp(-log_odds_of(x, w)));
    if (std::abs(p - label) < 1e-3) return;  // as most are, which saves most of the time
    for (size_t i = 0; i < kFeatures; ++i) {
      gradient[i] += (p - label) * x[i];
      for (size_t j = i; j < kFeatures; ++j) hessian[i][j] += p * (1 - p) * x[i] * x[j];
    }
  };
  for (const Evidence& x : yes) add(x, 1);
  for (const Evidence& x : no) add(x, 0);
  for (size_t i = 0; i < kFeatures; ++i) {
    gradient[i] += kRidge * w[i];
    hessian[i][i] += kRidge;
  }
  std::ranges::transform(w, solve_symmetric(hessian, gradient), w.begin(), std::minus());
}

std::vector<double> ranked_scores(std::span<const Evidence> pairs, const Coefficients& w) {
  std::vector<double> scores;
  scores.reserve(pairs.size());
  for (const Evidence& x : pairs) scores.push_back(log_odds_of(x, w));
  std::ranges::sort(scores, std::greater());
  return scores;
}

// Both lists fall. Hardly a good pair scores as the worst of the spoilt ones do, so the corpus's
// share up there gives its share of bad pairs (Storey, 2002). With that, any limit's errors can be
// counted, and the one with the least cost is taken.
double best_limit(const std::vector<double>& spoilt, const std::vector<double>& pairs) {
  constexpr double kWorst = 0.65;
  constexpr double kMostBad = 0.15;     // where nothing tells pairs apart, all would seem to be
  constexpr double kCostOfKeeping = 2;  // a bad pair, to that of dropping a good one
  const auto share_above = [](const std::vector<double>& scores, double limit) {
    const auto above = std::ranges::lower_bound(scores, limit, std::greater()) - scores.begin();
    return static_cast<double>(above) / static_cast<double>(scores.size());
  };
  const double high = spoilt[static_cast<size_t>(kWorst * static_cast<double>(spoilt.size()))];
  const double bad = share_above(pairs, high) / kWorst;
  double best = HUGE_VAL, most_gain = 0;
  for (const double limit : spoilt) {
    const double found = std::min(bad, kMostBad) * share_above(spoilt, limit);
    const double gain = (1 + kCostOfKeeping) * found - share_above(pairs, limit);
    if (gain <= most_gain) continue;
    most_gain = gain;
    best = limit;
  }
  return best;
}

}  // namespace

std::vector<bool> find_alike(std::span<const Evidence> spoilt, std::span<const Evidence> pairs) {
  constexpr size_t kFewest = 100, kMostFitted = 2500;
  std::vector<bool> is_alike(pairs.size());
  if (std::min(spoilt.size(), pairs.size()) < kFewest) return is_alike;
  // The second fit is without the pairs that the first finds bad.
  Coefficients w{};
  for (const int steps : {6, 3}) {
    std::vector<Evidence> good;
    for (size_t i = 0; i < pairs.size(); i += pairs.size() / kMostFitted + 1) {
      if (!is_alike[i]) good.push_back(pairs[i]);
    }
    for (int step = 0; step < steps; ++step) newton_step(w, spoilt, good);
    const double limit = best_limit(ranked_scores(spoilt, w), ranked_scores(pairs, w));
    for (size_t i = 0; i < pairs.size(); ++i) is_alike[i] = log_odds_of(pairs[i], w) > limit;
    if (std::ranges::count(is_alike, true) == 0) break;
  }
  return is_alike;
}

NearestGroup::NearestGroup(std::span<const std::vector<Evidence>> groups) {
  squares_.fill(1);
  for (const std::vector<Evidence>& group : groups) {
    Evidence& mean = means_.emplace_back();
    for (size_t i = 0; i < kFeatures; ++i) {
      for (const Evidence& x : group) mean[i] += x[i] / static_cast<float>(group.size());
      for (const Evidence& x : group) squares_[i] += (x[i] - mean[i]) * (x[i] - mean[i]);
    }
  }
}

size_t NearestGroup::of(const Evidence& pair) const {
  const auto distance = [&](const Evidence& mean) {
    float sum = 0;
    for (size_t i = 0; i < kFeatures; ++i)
      sum += (pair[i] - mean[i]) * (pair[i] - mean[i]) / squares_[i];
    return sum;
  };
  return std::ranges::min_element(means_, {}, distance) - means_.begin();
}

}  // namespace regard
