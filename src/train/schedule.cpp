#include "train/schedule.h"

#include <algorithm>
#include <cmath>

namespace regard {
namespace {

double decay(const Recipe& recipe, double step, int epoch, int plateaus) {
  const double warmup = recipe.warmup_steps;
  switch (recipe.schedule) {
    case Schedule::constant:
      break;
    case Schedule::plateau:
      return std::pow(recipe.decay_factor, plateaus);
    case Schedule::epoch_decay:
      return std::pow(recipe.decay_factor, std::max(0, epoch - recipe.decay_from_epoch + 1));
    case Schedule::inverse_sqrt:
      return std::min(1.0, std::sqrt(std::max(1.0, warmup) / step));
    case Schedule::linear:
      return std::clamp(
          (recipe.decay_steps - step + 1) / std::max(1.0, recipe.decay_steps - warmup), 0.0, 1.0);
  }
  return 1;
}

}  // namespace

double learning_rate(const Recipe& recipe, int64_t step, int epoch, int plateaus) {
  const auto updates = static_cast<double>(step);
  const double rise = step < recipe.warmup_steps ? updates / recipe.warmup_steps : 1;
  return recipe.learning_rate * rise * decay(recipe, updates, epoch, plateaus);
}

double guide_weight(const Recipe& recipe, int64_t step) {
  constexpr double kFirstWeight = 3;
  if (step >= recipe.position_guide) return 0;
  return kFirstWeight * (1 - static_cast<double>(step) / recipe.position_guide);
}

}  // namespace regard
