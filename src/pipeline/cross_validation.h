#pragma once

#include <string>
#include <vector>

#include "autoconfig/train_settings.h"
#include "regard/listener.h"

namespace regard {

// What a model that never saw a pair's source made of it.
struct HeldOutAnswer {
  std::string text;
  double confidence = 0;
  // How much better it scores than the pair's own target. 0 if it is that.
  double lead = 0;
};

struct CrossValidation {
  struct Round {
    std::vector<int> folds;              // for each pair
    std::vector<HeldOutAnswer> answers;  // likewise
  };

  std::vector<Round> rounds;  // for each seed
  Options settings;           // that the first model was trained with
};

// Trains a model for each fold and seed, on the pairs of the other folds. The pairs of one source
// stay together, and each seed shares them out anew. No pair may have a blank side.
CrossValidation cross_validate(const TrainSpec& spec, const TextCorpus& pairs, int folds, int seeds,
                               Listener& listener);

}  // namespace regard
