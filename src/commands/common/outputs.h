#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/output_file.h"
#include "regard/listener.h"
#include "settings/setting_list.h"

// Where commands write.
namespace regard {

// Where a command that makes a model from others writes it.
struct ModelOutput {
  std::string path;
  bool overwrite = false;

  void declare(SettingList& list);
  // Refuses a path that may not be written. The lock keeps other runs from it.
  FileLock claim(std::span<const std::string> inputs) const;
};

// "13.1 MB", or "640 kB".
std::string file_size_text(double bytes);

// Where output goes: the file of --output, which appears only once it is whole and is gzipped if
// its name ends in .gz, or the listener.
class Output {
 public:
  Output(const std::string& path, std::span<const std::string> inputs, Listener& listener,
         std::string_view flag = "--output");

  void write(std::string_view lines);
  void commit();
  bool go_to_a_file() const { return file_.has_value(); }

 private:
  Listener* listener_;
  std::optional<FileLock> lock_;  // as a run holds that is training a model of this name
  std::optional<OutputFile> file_;
  bool gzipped_ = false;
};

}  // namespace regard
