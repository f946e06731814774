#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "pipeline/corpus_cache.h"
#include "train/train_settings.h"

namespace regard {

// The pairs that a run trains and validates on.
struct TrainingText {
  // `base` is the model to fine-tune, or null.
  TrainingText(const TrainSettings& settings, const ModelFile* base, Listener& listener);

  // Moves --hold-out pairs from `train` to `valid`.
  void split(const TrainSettings& settings);
  // Writes those for --save-split.
  void save_split(const TrainSettings& settings) const;

  std::optional<CorpusCache> cache;
  TextCorpus train;  // with a cache, a sample
  std::optional<TextCorpus> valid;
  std::vector<std::string> notes, warnings;

 private:
  void read_pairs(const TrainSettings& settings, const TableOptions& options);
  // Their sources are the pictures' names.
  void read_captions(const TrainSettings& settings);
};

}  // namespace regard
