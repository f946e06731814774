#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "engine/machine.h"
#include "engine/results_json.h"
#include "model_file/model_file.h"

namespace regard {
namespace {

enum class InfoFormat { text, json };

struct InfoSettings {
  std::string model;
  InfoFormat format = InfoFormat::text;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model or a checkpoint");
    list.add("format", format, {"text", "json"}, "How to print the description");
    machine.declare_unused(list);
  }
};

// Numbers and switches get their JSON types.
Json typed(const Options& options) {
  Json object = Json::object();
  for (const auto& [name, uses] : options.all()) {
    const std::string& text = options.value(name);
    const bool is_name = name.ends_with("-language");
    const Json value = is_name ? Json() : Json::parse(text, nullptr, false);
    object[name] = value.is_number() || value.is_boolean() ? value : Json(text);
  }
  return object;
}

std::string as_json(const ModelFile& model) {
  Json tensors = Json::object();
  for (const Weight& weight : model.network->weights().all()) {
    tensors[weight.name] = stored_shape(weight);
  }
  Json directions = Json::array();
  for (const ModelFile& each : model.each_direction()) {
    directions.push_back({{"source", each.text.source_language},
                          {"target", each.text.target_language},
                          {"tuned", typed(each.tuned)}});
  }
  const Json info{{"format_version", model.format_version()},
                  {"weights", model.network->weights().count()},
                  {"quantized", model.quantized},
                  {"has_shortlist", model.has_shortlist()},
                  {"source_vocabulary", model.source->size()},
                  {"target_vocabulary", model.target->size()},
                  {"tags", model.tags ? model.tags->size() - kSpecialTokens : 0},
                  {"directions", directions},
                  {"outcome", typed(model.outcome)},
                  {"settings", typed(model.all_settings())},
                  {"tensors", tensors}};
  return info.dump(2) + '\n';
}

// With the summary as comments, the whole is a file for `train --config`.
std::string as_text(const ModelFile& model) {
  std::vector<std::string> lines = summarize(model);
  std::string outcome;
  for (const auto& [name, uses] : model.outcome.all()) {
    outcome += (outcome.empty() ? "" : ", ") + name + ' ' + model.outcome.value(name);
  }
  lines.push_back("Trained:  " + outcome);
  if (model.has_shortlist()) lines.emplace_back("Holds:    a shortlist");
  lines.push_back("Format:   version " + std::to_string(model.format_version()));
  std::string text;
  for (std::string& line : lines) {
    std::replace_if(
        line.begin(), line.end(), [](unsigned char c) { return c < ' '; }, ' ');
    text += "# " + line + '\n';
  }
  return text + '\n' + to_toml(model.all_settings());
}

void run_info(const Options& options, Listener& listener) {
  const auto settings = read_settings<InfoSettings>(options);
  require(!settings.model.empty(), "the model", "--model FILE");
  const ModelFile model = read_model(SafetensorsFile(settings.model));
  listener.write(settings.format == InfoFormat::json ? as_json(model) : as_text(model));
}

}  // namespace

const Command kInfoCommand{"info", "Describe a model", "regard info --model en-de.regard",
                           describe_settings<InfoSettings>, run_info};

}  // namespace regard
