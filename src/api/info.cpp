#include "api/info.h"

#include <nlohmann/json.hpp>

#include "api/job.h"
#include "api/summary.h"
#include "base/config_file.h"

namespace regard {
namespace {

using Json = nlohmann::ordered_json;

enum class InfoFormat { text, json };

struct InfoSettings {
  std::string model;
  InfoFormat format = InfoFormat::text;
  IdleMachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model or a checkpoint");
    list.add("format", format, {"text", "json"}, "How to print the description");
    machine.declare(list);
  }
};

Options all_settings(const Model& model) {
  Options settings = values_of(model.settings);
  settings.override_with(values_of(model.text)).override_with(model.training);
  if (model.text.source_language.empty()) settings.erase("source-language");
  if (model.text.target_language.empty()) settings.erase("target-language");
  return settings.override_with(model.search);
}

// Numbers and switches get their JSON types.
Json typed(const Options& options) {
  Json object = Json::object();
  for (const auto& [name, uses] : options.all()) {
    const std::string& text = uses.front().front();
    const bool is_name = name.ends_with("-language");
    const Json value = is_name ? Json() : Json::parse(text, nullptr, false);
    object[name] = value.is_number() || value.is_boolean() ? value : Json(text);
  }
  return object;
}

std::string as_json(const Model& model) {
  Json tensors = Json::object();
  for (const Weight& weight : model.network->weights().all()) {
    tensors[weight.name] = stored_shape(weight);
  }
  const Json info{{"format_version", kFormatVersion},
                  {"weights", model.network->weights().count()},
                  {"source_vocabulary", model.source->size()},
                  {"target_vocabulary", model.target->size()},
                  {"outcome", typed(model.outcome)},
                  {"settings", typed(all_settings(model))},
                  {"tensors", tensors}};
  return info.dump(2) + '\n';
}

// With the summary as comments, the whole is a file for `train --config`.
std::string as_text(const Model& model) {
  std::vector<std::string> lines = summarize(model);
  std::string outcome;
  for (const auto& [name, uses] : model.outcome.all()) {
    outcome += (outcome.empty() ? "" : ", ") + name + ' ' + uses.front().front();
  }
  lines.push_back("Trained:  " + outcome);
  lines.push_back("Format:   version " + std::to_string(kFormatVersion));
  std::string text;
  for (std::string& line : lines) {
    std::replace_if(
        line.begin(), line.end(), [](unsigned char c) { return c < ' '; }, ' ');
    text += "# " + line + '\n';
  }
  return text + '\n' + to_toml(all_settings(model));
}

}  // namespace

std::vector<OptionInfo> info_options() { return describe_settings<InfoSettings>(); }

void run_info(const Options& options, Listener& listener) {
  const auto settings = read_settings<InfoSettings>(options);
  require(!settings.model.empty(), "the model", "--model FILE");
  const Model model = read_model(SafetensorsFile(settings.model));
  listener.write(settings.format == InfoFormat::json ? as_json(model) : as_text(model));
}

}  // namespace regard
