#pragma once

#include <optional>
#include <vector>

#include "data/attention_guide.h"
#include "data/batch_plan.h"
#include "data/noise/made_up_stems.h"
#include "data/noise/noise.h"
#include "data/noise/phrase_noise.h"
#include "train/hyperparameters.h"

namespace regard {

// The pairs of each update, with their noise and links: a function of the seed and the step.
class BatchFeed {
 public:
  // `corpus` must outlive it, and so must any `workers`.
  BatchFeed(const Corpus& corpus, const Codec& codec, const Hyperparameters& hyper,
            const Workers* workers = nullptr);

  int steps_per_epoch() const { return plan_.steps_per_epoch(); }
  // In pairs.
  double usual_size() const;

  // `step` and `epoch` count from 1. The examples last until the next call.
  std::vector<Example> batch(int step, int epoch);

 private:
  void vary_phrases(std::vector<Example>& examples, int step);
  void vary_stems(std::vector<Example>& examples, int step);
  void add_noise(std::vector<Example>& examples, int step);

  const Corpus* corpus_;
  Hyperparameters hyper_;
  BatchPlan plan_;
  Noise noise_;
  std::optional<PhraseNoise> phrase_noise_;
  std::optional<MadeUpStems> stems_;
  Corpus with_phrases_, with_stems_, varied_;
  std::optional<AttentionGuide> guide_;
};

}  // namespace regard
