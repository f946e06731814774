#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "autoconfig/budget.h"
#include "autoconfig/train_settings.h"
#include "data/corpus.h"
#include "engine/session.h"
#include "pipeline/training_data.h"
#include "train/training_plan.h"

namespace regard {

// All that a run needs for its first update.
struct PreparedRun {
  TrainingData data;
  ModelFile model;
  EncodedCorpus encoded;
  std::vector<std::string> setting_warnings;
  Messages messages;
  Clock::duration extraction{};  // of pictures' features, which --max-time leaves out
};

// Reads the pairs, completes the settings from them, and makes the model or takes the
// checkpoint's.
PreparedRun prepare_run(TrainSpec& spec, const TrainingSources& sources,
                        const std::optional<SafetensorsFile>& checkpoint, Power power,
                        Listener& listener);

// A new model is made in these steps. With a `base`, which may be null, it has that model's
// tokens and weights, and start values only for tokens that are new. `text` is the pairs or a
// sample.
void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TextCorpus& text,
                      const ForEachPair& pairs, const ModelFile* base,
                      std::vector<std::string>& notes);
void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes);

// Its defaults for search, and its shortlist. `is_mapped` says that the corpus may be huge.
void add_search(ModelFile& model, const TrainSpec& spec, const Corpus& corpus, bool is_mapped,
                const ModelFile* base, Messages& messages);

// What training says before it starts.
void announce(const PreparedRun& run, const TrainSettings& settings, const Backend& backend,
              const Ranks& ranks, Listener& listener);
// Up to three of the pairs, from all over the text.
TextCorpus pick_samples(const TextCorpus& text);
// What it ends with: for a model of sentences, how much of `valid` comes through.
void show_faithfulness(const Session& session, const TextCorpus& valid, Listener& listener);
// And then the model's outputs for those, and if it has a `path`, the command to run
// next.
void show_samples(const Session& session, const std::string& path, const TextCorpus& samples,
                  Listener& listener);

}  // namespace regard
