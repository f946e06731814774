#include <filesystem>

#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/outputs.h"
#include "engine/machine.h"
#include "model_file/model_file.h"

namespace regard {
namespace {

struct QuantizeSettings {
  std::string model;
  ModelOutput output;
  bool shortlist = true;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model or a checkpoint");
    output.declare(list);
    list.add("shortlist", shortlist, "Have the new model search with its shortlist by default");
    machine.declare_unused(list);
  }
};

std::string size_of_file(const std::string& path) {
  return file_size_text(static_cast<double>(std::filesystem::file_size(path)));
}

void run_quantize(const Options& options, Listener& listener) {
  const auto settings = read_settings<QuantizeSettings>(options);
  require(!settings.model.empty(), "the model to quantise", "--model FILE");
  const FileLock lock = settings.output.claim({&settings.model, 1});
  ModelFile model = read_model(SafetensorsFile(settings.model));
  if (model.quantized) refuse("{} is in int8 already; use it as it is", settings.model);
  model.quantized = true;
  const bool shortlist = settings.shortlist && model.has_shortlist();
  model.search.shortlist = shortlist;
  const std::string& path = settings.output.path;
  save_model(path, model);
  if (!std::filesystem::is_regular_file(path)) return;
  listener.note(fmt::format("{} takes {} in place of {}, and searches {}.", path,
                            size_of_file(path), size_of_file(settings.model),
                            shortlist ? "with a shortlist" : "its whole vocabulary"));
}

}  // namespace

const Command kQuantizeCommand{"quantize", "Make a model smaller and faster, with 8-bit weights",
                               "regard quantize --model en-de.regard --output en-de.int8.regard",
                               describe_settings<QuantizeSettings>, run_quantize};

}  // namespace regard
