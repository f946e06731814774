#include <utility>

#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/outputs.h"
#include "engine/machine.h"
#include "model_file/model_file.h"

namespace regard {
namespace {

struct AverageSettings {
  std::vector<std::string> models;
  ModelOutput output;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", models, "FILE", "Checkpoints of one run, or models fine-tuned from one");
    output.declare(list);
    machine.declare_unused(list);
  }
};

void check_alike(const ModelFile& first, const ModelFile& other, const std::string& names) {
  if (const auto name = first_difference(Layered(first.settings).structure(),
                                         Layered(other.settings).structure())) {
    refuse(
        "{} differ in --{}, so their weights cannot be averaged; give both to translate, as an "
        "ensemble",
        names, *name);
  }
  const auto encoder = [](const ModelFile& model) {
    return model.image_encoder ? model.image_encoder->fingerprint() : 0;
  };
  if (encoder(first) != encoder(other))
    refuse("{} have different image encoders; average checkpoints of one run", names);
  const auto tokens = [](const ModelFile& model) {
    return std::array{model.source->save(), model.target->save(),
                      model.tags ? model.tags->save() : ""};
  };
  if (tokens(first) != tokens(other)) {
    refuse("{} have different vocabularies; average checkpoints of one run", names);
  }
  if (first.target_languages() != other.target_languages())
    refuse("{} have different languages; average checkpoints of one run", names);
}

void run_average(const Options& options, Listener& listener) {
  const auto settings = read_settings<AverageSettings>(options);
  require(!settings.models.empty(), "the models to average", "--model FILE...");
  const FileLock lock = settings.output.claim(settings.models);

  ModelFile mean = read_model(SafetensorsFile(settings.models.front()));
  const Tensor values = mean.network->weights().values();
  std::vector<double> sums = download<double>(values);
  for (const std::string& path : std::span(settings.models).subspan(1)) {
    const ModelFile other = read_model(SafetensorsFile(path));
    const std::string names = settings.models.front() + " and " + path;
    check_alike(mean, other, names);
    if (other.training.value("seed") != mean.training.value("seed")) {
      listener.warn(names +
                    " were trained with different seeds. Unless both were fine-tuned from one "
                    "model, their mean is useless: give both to translate, as an ensemble");
    }
    const std::vector<double> more = download<double>(other.network->weights().values());
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += more[i];
  }
  for (double& sum : sums) sum /= static_cast<double>(settings.models.size());
  upload<double>(values, sums);
  if (std::exchange(mean.quantized, false)) mean.search.shortlist = false;
  mean.outcome = {{"averaged", std::to_string(settings.models.size())}};
  save_model(settings.output.path, mean);
}

}  // namespace

const Command kAverageCommand{
    "average", "Average the weights of checkpoints into one model",
    "regard average --model en-de.regard.checkpoint-* --output mean.regard",
    describe_settings<AverageSettings>, run_average};

}  // namespace regard
