#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/line_reader.h"
#include "base/output_file.h"
#include "base/settings.h"
#include "engine/machine.h"
#include "regard/error.h"
#include "regard/listener.h"
#include "tables/table_options.h"

// What the commands have in common.
namespace regard {

struct ModelData;

void report_profile(const Backend& backend, Listener& listener);

// For a command that runs no network, so that a script can give every command the same flags.
struct IdleMachineSettings {
  MachineSettings unused;

  void declare(SettingList& list) {
    unused.declare(list, "Machine (accepted, but not needed here)");
  }
};

// How to read pairs or tables, and --config, which with_config() has dealt with by the time
// settings are read.
struct TableSettings {
  TableOptions table;
  std::string config;

  void declare(SettingList& list);
  // For every command but `train`, where these flags belong to the model.
  void declare_languages(SettingList& list);
  // Takes what the flags left open from a model.
  TableOptions for_model(const ModelData& model) const;
};

// Tells the user how files were read. `Read` is a reader of pairs or of a table, at its end.
template <class Read>
void report_reading(const Read& reader, Listener& listener) {
  listener.note(reader.note());
  for (const std::string& warning : reader.warnings()) listener.warn(warning);
}

// Refuses a call without a flag that it needs. `usage` is the flag with its placeholder.
void require(bool given, std::string_view what, std::string_view usage);

// Refuses to write `output`, which `flag` named, if it is one of the job's other files.
void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others);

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

 private:
  Listener* listener_;
  std::optional<OutputFile> file_;
  bool gzipped_ = false;
};

// The rows that get an answer, as the `Pair` that each is.
template <class Pair, class Row>
std::vector<const Pair*> answered(const std::vector<Row>& rows) {
  std::vector<const Pair*> pairs;
  for (const Row& row : rows) {
    if (row.is_answered) pairs.push_back(&row);
  }
  return pairs;
}

// Hands a reader's items to `answer` in groups: as many as have arrived, up to a bound. So a file
// is batched well in bounded memory, and a pipe's line is answered at once. If reading fails,
// what came before the fault is still answered.
template <class Item, class Reader, class Read, class Answer>
void answer_in_groups(Reader& reader, const Read& read, const Answer& answer) {
  constexpr size_t kMostItems = 1024;
  constexpr size_t kMostBytes = size_t{1} << 20;
  for (bool more = true; more;) {
    std::vector<Item> group;
    try {
      for (size_t bytes = 0; group.size() < kMostItems && bytes < kMostBytes;) {
        if (!group.empty() && !reader.ready()) break;
        std::optional<Item> item = read();
        more = item.has_value();
        if (!more) break;
        bytes += group.emplace_back(*std::move(item)).bytes();
      }
    } catch (const InputError&) {
      answer(group);
      throw;
    }
    answer(group);
  }
}

}  // namespace regard
