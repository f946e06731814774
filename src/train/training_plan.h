#pragma once

#include <chrono>

#include "data/text_corpus.h"
#include "train/hyperparameters.h"
#include "train/ranks.h"

namespace regard {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

struct TrainingPlan {
  Hyperparameters hyper;  // with a learning rate
  Limits limits;
  RunFiles files;
  Clock::time_point began = Clock::now();  // --max-time counts reading the data too

  const Ranks* ranks = &ranks_of_this_job();
  bool bf16_gradients = false;  // between the ranks
  TextCorpus other_answers;     // that training gives to sources of the validation pairs
};

}  // namespace regard
