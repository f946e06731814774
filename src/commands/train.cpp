#include "pipeline/train.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "train/ranks.h"

namespace regard {

std::vector<OptionInfo> train_options() { return describe_settings<TrainSettings>(); }

std::vector<OptionInfo> common_train_options() { return TrainSpec().describe(true); }

bool should_report_training_error(const std::exception& error) try {
  return ranks_of_this_job().reports(error);
} catch (const InputError&) {
  return true;  // without MPI's module, the ranks cannot agree
}

void run_train(const Options& options, Listener& listener) {
  const TrainSpec spec = parse_settings<TrainSettings>(options);
  require(spec->train.empty() || !spec->files.model.empty(), "the model to write", "--model FILE");
  train(spec, {as_sources(spec->train), as_sources(spec->valid)}, listener);
}

TrainingResult train(const Options& options, Listener& listener,
                     std::span<const TrainingPair> pairs, std::span<const TrainingPair> valid) {
  const TrainSpec spec = parse_settings<TrainSettings>(options);
  TrainingSources sources{as_sources(spec->train), as_sources(spec->valid)};
  if (!pairs.empty()) sources.train = {PairSource("train", pairs)};
  if (!valid.empty()) sources.valid = {PairSource("valid", valid)};
  return train(spec, sources, listener);
}

}  // namespace regard
