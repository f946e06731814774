#include "api/job.h"

#include "base/fail.h"
#include "base/gzip.h"
#include "base/platform.h"

namespace regard {

void MachineSettings::declare(SettingList& list, std::string_view group) {
  list.group(group);
  list.add("threads", threads, {1, 1024}, "By default, the cores that this process may use");
  list.add("precision", precision, {"auto", "fp32", "bf16"},
           "Of matrix products; auto is bf16 where the processor has it");
  list.add("device", device, {"cpu", "cuda"}, "Where to compute");
}

Backend MachineSettings::make_backend() const {
  if (device == Device::cuda) refuse("this Regard has no CUDA back end; use --device cpu");
  return make_cpu_backend({threads > 0 ? threads : usable_threads(), precision});
}

void ReadingSettings::declare(SettingList& list) {
  list.add("encoding", text.encoding, "NAME", "The encoding of the text files");
  list.add("config", config, "FILE", "Read settings from a TOML file; flags beat it");
}

void TableSettings::declare(SettingList& list) {
  list.add("encoding", table.text.encoding, "NAME", "The encoding of the text files");
  list.add("config", config, "FILE", "Read settings from a TOML file; flags beat it");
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
