#include "api/job.h"

#include "base/fail.h"
#include "models/model.h"

namespace regard {

ModelData load_attending_model(const std::string& path, Backend& backend) {
  ModelData model = load_model(path, backend);
  if (!model.settings.attends()) {
    refuse("{} has no attention to align words by; use a model that has", path);
  }
  return model;
}

void report_profile(const Backend& backend, Listener& listener) {
  if (!backend.profile) return;
  for (const std::string& line : backend.profile->describe()) listener.note(line);
}

void TableSettings::declare(SettingList& list) {
  list.add("source-column", table.source_column, "COLUMN",
           "In a table: a number from 1, or a header name");
  list.add("target-column", table.target_column, "COLUMN", "The same for the target");
  list.add("features-column", table.features_column, "COLUMN",
           "The same for tags such as V;PST, which are read with the source; or none");
  list.add("header", table.header, {"auto", "yes", "no"}, "Whether a table has a row of names");
  list.add("table-format", table.format,
           {"auto", "tsv", "csv", "csv-comma", "csv-semicolon", "csv-tab", "jsonl", "pipes", "tmx",
            "lines"},
           "auto goes by the content; pipes is source ||| target");
  list.add("encoding", table.text.encoding, "NAME", "The encoding of the text files");
  list.add("config", config, "FILE", "Read settings from a TOML file; flags beat it");
}

void TableSettings::declare_languages(SettingList& list) {
  list.add("source-language", table.source_language, "CODE",
           "Picks the source from TMX, or from a table whose header names languages");
  list.add("target-language", table.target_language, "CODE", "The same for the target");
}

TableOptions TableSettings::for_model(const ModelData& model) const {
  TableOptions options = table;
  if (options.source_language.empty()) options.source_language = model.text.source_language;
  if (options.target_language.empty()) options.target_language = model.text.target_language;
  options.model_has_features = model.tags != nullptr;
  return options;
}

void report_reading(std::span<const std::string> notes, std::span<const std::string> warnings,
                    Listener& listener) {
  for (const std::string& note : notes) listener.note(note);
  for (const std::string& warning : warnings) listener.warn(warning);
}

void require(bool given, std::string_view what, std::string_view usage) {
  if (!given) refuse("name {} with {}", what, usage);
}

}  // namespace regard
