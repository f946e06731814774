#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/output_file.h"
#include "base/settings.h"
#include "regard/listener.h"

// Where commands write.
namespace regard {

// Refuses to write `output`, which `flag` named, if it is one of the job's other files.
void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others);

// Refuses to write text over a model or a checkpoint.
void check_holds_no_model(std::string_view flag, const std::string& output);

// Where a command that makes a model from others writes it.
struct ModelOutput {
  std::string path;
  bool overwrite = false;

  void declare(SettingList& list);
  // Refuses a path that may not be written. The lock keeps other runs from it.
  FileLock claim(std::span<const std::string> inputs) const;
};

// Where results go: the file of --output, which appears only once it is whole and is gzipped if
// its name ends in .gz, or the listener.
class Results {
 public:
  Results(const std::string& path, std::span<const std::string> inputs, Listener& listener);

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
