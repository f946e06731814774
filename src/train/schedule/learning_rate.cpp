#include "train/schedule/learning_rate.h"

#include <algorithm>
#include <cmath>

namespace regard {
namespace {

double decay(const Hyperparameters& hyper, double step, int epoch, int plateaus) {
  const double warmup = hyper.warmup_steps;
  switch (hyper.schedule) {
    case Schedule::constant:
      break;
    case Schedule::plateau:
      return std::pow(hyper.decay_factor, plateaus);
    case Schedule::epoch_decay:
      return std::pow(hyper.decay_factor, std::max(0, epoch - hyper.decay_from_epoch + 1));
    case Schedule::inverse_sqrt:
      return std::min(1.0, std::sqrt(std::max(1.0, warmup) / step));
    case Schedule::linear:
      return std::clamp((hyper.decay_steps - step + 1) / std::max(1.0, hyper.decay_steps - warmup),
                        0.0, 1.0);
  }
  return 1;
}

}  // namespace

double learning_rate(const Hyperparameters& hyper, int64_t step, int epoch, int plateaus) {
  const auto updates = static_cast<double>(step);
  const double rise = step < hyper.warmup_steps ? updates / hyper.warmup_steps : 1;
  return hyper.learning_rate * rise * decay(hyper, updates, epoch, plateaus);
}

double guide_weight(const Hyperparameters& hyper, int64_t step) {
  constexpr double kFirstWeight = 3;
  if (step >= hyper.position_guide) return 0;
  return kFirstWeight * (1 - static_cast<double>(step) / hyper.position_guide);
}

}  // namespace regard
