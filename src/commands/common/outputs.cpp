#include "commands/common/outputs.h"

#include <filesystem>

#include "base/fail.h"
#include "io/file_kinds.h"
#include "io/gzip.h"

namespace regard {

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

std::string file_size_text(double bytes) {
  return bytes < 1e6 ? fmt::format("{:.0f} kB", bytes / 1e3)
                     : fmt::format("{:.1f} MB", bytes / 1e6);
}

Output::Output(const std::string& path, std::span<const std::string> inputs, Listener& listener,
               std::string_view flag)
    : listener_(&listener) {
  if (path == "-") return;
  check_not_among(flag, path, inputs);
  if (is_named_like_workbook(path)) {
    refuse(
        "{} writes text, and no workbook; end its name in .csv or .tsv, which a "
        "spreadsheet opens too",
        flag);
  }
  gzipped_ = is_named_for_gzip(path);
  lock_.emplace(path);
  check_holds_no_model(flag, path);
  file_.emplace(path);
}

void Output::write(std::string_view lines) {
  if (file_) {
    file_->write(gzipped_ ? gzip(lines) : lines);
  } else {
    listener_->write(lines);
  }
}

void Output::commit() {
  if (file_) file_->commit();
}

}  // namespace regard
