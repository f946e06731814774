#include "api/job.h"

#include <filesystem>

#include "base/fail.h"
#include "base/gzip.h"
#include "models/model.h"

namespace regard {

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

void require(bool given, std::string_view what, std::string_view usage) {
  if (!given) refuse("name {} with {}", what, usage);
}

void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others) {
  for (const std::string& other : others) {
    if (other != "-" && same_file(output, other)) {
      refuse("{} would write over {}, which this command also uses; choose another name", flag,
             other);
    }
  }
}

void ModelOutput::declare(SettingList& list) {
  list.add("output", path, "FILE", "The model to write");
  list.add("overwrite", overwrite, "Replace that model if it exists");
}

FileLock ModelOutput::claim(std::span<const std::string> inputs) const {
  require(!path.empty(), "the model to write", "--output FILE");
  if (path == "-") refuse("a model cannot go to standard output; give --output a file's name");
  check_not_among("--output", path, inputs);
  FileLock lock(path);
  if (!overwrite && std::filesystem::is_regular_file(path)) {
    refuse("{} exists already; add --overwrite to replace it, or choose another --output", path);
  }
  return lock;
}

Results::Results(const std::string& path, std::span<const std::string> inputs, Listener& listener)
    : listener_(&listener) {
  if (path == "-") return;
  check_not_among("--output", path, inputs);
  file_.emplace(path);
  gzipped_ = path.ends_with(".gz");
}

void Results::write(std::string_view lines) {
  if (file_) {
    file_->write(gzipped_ ? gzip(lines) : lines);
  } else {
    listener_->write(lines);
  }
}

void Results::commit() {
  if (file_) file_->commit();
}

}  // namespace regard
