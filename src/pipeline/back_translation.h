#pragma once

#include <string>

#include "pipeline/preparation.h"

// --monolingual (Sennrich, Haddow and Birch, 2016). A model of the other direction is trained, and
// gives each sentence of the plain text a source.
namespace regard {

// What the stages keep beside a model.
struct StageFiles {
  explicit StageFiles(const std::string& model)
      : reverse(model + ".reverse"), pairs(model + ".back-translated") {}

  std::string reverse;  // with its checkpoint, until the pairs are made
  std::string pairs;
};

// Leaves as much of the plain text as there is time for. Returns the share of --max-time that is
// then left for the model itself.
double plan_back_translation(TrainingData& data, const TrainSettings& settings, Power power,
                             Messages& messages);

class BackTranslation {
 public:
  // `given` is what the user gave. The rest must outlive it.
  BackTranslation(Options given, const TrainSettings& settings, const Ranks& ranks,
                  Listener& listener);

  // Adds the pairs to the run's, from an earlier sitting if that made them.
  void add_to(PreparedRun& run);
  // Of the earlier sittings' work on them.
  double earlier_seconds() const { return earlier_seconds_; }
  // For a run that had no files until it was stopped.
  void save_beside(const std::string& model) const;

 private:
  TrainSpec reverse_settings(const TrainingData& data) const;
  bool load(const TextCorpus& plain, bool is_resumed);
  void make(const TrainingData& data);
  void remove_reverse_model() const;
  TrainingResult train_reverse(const TrainingData& data);
  void translate_back(const Session& reverse, const TextCorpus& plain);

  Options given_;
  const TrainSettings* settings_;
  const Ranks* ranks_;
  Listener* listener_;
  std::string text_key_, settings_key_;  // of what the pairs are made from
  std::string sources_;  // a line for each sentence of the text, which is empty if it failed
  double seconds_ = 0, earlier_seconds_ = 0;
};

}  // namespace regard
