#include "model_file/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace regard {
namespace {

// Beyond this, a float's rounding would be taken for evidence.
double log_odds(double log_probability) {
  constexpr double kSurest = -1e-5;
  const double log_p = std::clamp(log_probability, -100.0, kSurest);
  return log_p - std::log(-std::expm1(log_p));
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

void Calibration::declare(SettingList& list) {
  list.add("slope", slope, {0, 100}, "");
  list.add("per-token", per_token, {-100, 100}, "");
  list.add("intercept", intercept, {-1000, 1000}, "");
}

double Calibration::chance(double log_probability, size_t tokens) const {
  return sigmoid(slope * log_odds(log_probability) + per_token * static_cast<double>(tokens) +
                 intercept);
}

// Newton's method for one weight at a time, with the features taken about their means.
Calibration calibrate(std::span<const Trial> trials) {
  constexpr int kRounds = 200;
  constexpr std::array kPull{10.0, 400.0, 0.5};  // one over each weight's prior variance
  constexpr double kLeastSlope = 0.05;           // a likelier answer must stay the surer one
  if (trials.empty()) return {};
  std::vector<std::array<double, 3>> features;
  std::array<double, 3> mean{};
  for (const Trial& trial : trials) {
    features.push_back({log_odds(trial.log_probability), static_cast<double>(trial.tokens), 1});
    for (size_t k = 0; k < 2; ++k) mean[k] += features.back()[k] / std::ssize(trials);
  }
  for (auto& x : features) x = {x[0] - mean[0], x[1] - mean[1], 1};

  const Calibration usual;
  const std::array prior{usual.slope, usual.per_token,
                         usual.intercept + usual.slope * mean[0] + usual.per_token * mean[1]};
  std::array w = prior;
  for (int round = 0; round < kRounds; ++round) {
    const size_t k = round % 3;
    double gradient = kPull[k] * (w[k] - prior[k]);
    double curvature = kPull[k];
    for (size_t i = 0; const auto& x : features) {
      const double p = sigmoid(w[0] * x[0] + w[1] * x[1] + w[2]);
      gradient += (p - (trials[i++].is_right ? 1 : 0)) * x[k];
      curvature += p * (1 - p) * x[k] * x[k];
    }
    w[k] -= std::clamp(gradient / curvature, -0.5, 0.5);
    w[0] = std::max(w[0], kLeastSlope);
  }
  // Rounded, so that one seed gives one file on any system's exp().
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
  return {rounded(w[0]), rounded(w[1]), rounded(w[2] - w[0] * mean[0] - w[1] * mean[1])};
}

}  // namespace regard
