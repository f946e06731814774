#pragma once

#include <chrono>

#include "train/hyperparameters.h"
#include "train/ranks.h"

namespace regard {

using Clock = std::chrono::steady_clock;

struct TrainingPlan {
  Hyperparameters hyper;  // with a learning rate
  Limits limits;
  RunFiles files;
  Clock::time_point began = Clock::now();  // --max-time counts reading the data too

  const Ranks* ranks = &ranks_of_this_job();
  bool bf16_gradients = false;  // between the ranks
};

}  // namespace regard
