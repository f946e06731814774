#pragma once

#include "train/validation_set.h"

namespace regard {

// Tuning takes at most so many searches of the validation pairs, and about this share of a run.
constexpr int kTuningSearches = 6;
constexpr double kTuningShare = 0.03;

struct TunedSearch {
  Options settings;     // for ModelFile::tuned
  std::string outcome;  // for the user
};

// Finds the settings of length under which the session's model does best on `valid`, without
// writing more than the references do. The model has been trained on `pairs_seen`, which decides
// how much of `valid` there is time for. There is no result if that is too little to go by.
std::optional<TunedSearch> tune_search(const Session& session, const TextCorpus& valid,
                                       const Hyperparameters& hyper, double pairs_seen);

}  // namespace regard
