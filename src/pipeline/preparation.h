#pragma once

#include <memory>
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
  std::unique_ptr<ModelFile> base;  // to fine-tune, until the new model has taken from it
  bool is_resumed = false;
  ModelFile model;
  EncodedCorpus encoded;
  std::vector<std::string> setting_warnings;
  Messages messages;
  Clock::duration extraction{};  // of pictures' features, which --max-time leaves out
};

// Reads the pairs, completes the settings from them, holds some out, and takes the checkpoint's
// model or begins a new one.
PreparedRun begin_run(TrainSpec& spec, TrainingSources sources,
                      const std::optional<SafetensorsFile>& checkpoint, Power power,
                      Listener& listener);
// Once any back-translations are among the pairs: completes a new model, and encodes the pairs.
void complete_run(PreparedRun& run, const TrainSpec& spec, const Workers* workers,
                  Listener& listener);

// What training says before it starts.
void announce(const PreparedRun& run, const TrainSettings& settings, const Backend& backend,
              const Ranks& ranks, Listener& listener);
// Up to three of the pairs, from all over the text.
TextCorpus pick_samples(const TextCorpus& text);
// What it ends with: for a model of sentences, how much of `valid` comes through.
void show_faithfulness(const Session& session, const TextCorpus& valid, Listener& listener);
// And then the model's outputs for those samples, and if it has a `path`, the command to run next.
void show_samples(const Session& session, const std::string& path, const TextCorpus& samples,
                  Listener& listener);

}  // namespace regard
