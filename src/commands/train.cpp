#include "pipeline/train.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "train/ranks.h"

namespace regard {
namespace {

void run_train(const Options& options, Listener& listener) {
  const TrainSpec spec = parse_settings<TrainSettings>(options);
  require(spec->train.empty() || !spec->files.model.empty(), "the model to write", "--model FILE");
  train(spec, sources_named_by(*spec), listener);
}

}  // namespace

const Command kTrainCommand{
    "train", "Train a model on pairs of texts, or on pictures and captions",
    "regard train --train words.csv --model words.regard --max-time 5m\n"
    "regard train --train train.en train.de --valid dev.en dev.de --model en-de.regard",
    describe_settings<TrainSettings>, run_train};

TrainingResult train(const Options& options, Listener& listener,
                     std::span<const TrainingPair> pairs, std::span<const TrainingPair> valid) {
  const TrainSpec spec = parse_settings<TrainSettings>(options);
  TrainingSources sources = sources_named_by(*spec);
  if (!pairs.empty()) sources.train = {PairSource("train", pairs)};
  if (!valid.empty()) sources.valid = {PairSource("valid", valid)};
  return train(spec, sources, listener);
}

bool should_report_training_error(const std::exception& error) try {
  return ranks_of_this_job().reports(error);
} catch (const InputError&) {
  return true;  // without MPI's module, the ranks cannot agree
}

}  // namespace regard
