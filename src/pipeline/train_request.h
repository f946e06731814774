#pragma once

#include <string>
#include <vector>

#include "train/train_settings.h"

namespace regard {

// What a user asks of `train`: flags over the config file, over the preset.
class TrainRequest {
 public:
  // Refuses what cannot work.
  explicit TrainRequest(const Options& flags);

  const Options& stated() const { return stated_; }
  // What is stated, over `rest`, over the defaults. Refuses what cannot work.
  TrainSettings settings(const Options& rest = {}) const;
  // The same, for use while more is yet to be chosen.
  TrainSettings unchecked(const Options& rest) const;
  // For settings that were asked for and have no effect.
  std::vector<std::string> warnings(const TrainSettings& settings) const;

 private:
  Options flags_;
  Options chosen_;  // by flag or file
  Options stated_;  // by those or the preset
};

}  // namespace regard
