#pragma once

#include <chrono>

#include "text/grid.h"
#include "train/ranks.h"
#include "train/recipe.h"

namespace regard {

using Clock = std::chrono::steady_clock;

struct TrainingPlan {
  Recipe recipe;  // with a learning rate
  Limits limits;
  RunFiles files;
  Clock::time_point began = Clock::now();  // --max-time counts reading the data too
  const Grids* grids = nullptr;            // for a model of pictures
  const Ranks* ranks = &ranks_of_this_job();
  bool bf16_gradients = false;  // between the ranks
};

}  // namespace regard
