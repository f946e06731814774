#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/task_progress.h"
#include "commands/common/outputs.h"
#include "engine/corpus_aligner.h"
#include "engine/session.h"
#include "os/files.h"
#include "regard/error.h"
#include "tables/table_options.h"

// For commands that answer their input as they read it.
namespace regard {

// How many items `open` gives, or 0 unless its `files` can be read once more.
int64_t count_items(std::span<const std::string> files, const auto& open) try {
  int64_t items = 0;
  if (!std::ranges::all_of(files, os::can_be_read_twice)) return 0;
  for (auto reader = open(); reader.next();) ++items;
  return items;
} catch (const InputError&) {
  return 0;  // a fault in the input is for the reader that answers to find, in its turn
}

// Hands the items of `reader` to `answer` in groups: as many as have arrived, up to a bound. So a
// file is batched well in bounded memory, and a pipe's line is answered at once. If reading fails,
// what came before the fault is still answered. If the answers are out of sight in a file, the
// listener is told how far they have come; for that, `open` gives a second reader of the `files`.
void answer_in_groups(auto& reader, std::span<const std::string> files, const auto& open,
                      const auto& answer, const Output& output, Listener& listener) {
  constexpr size_t kMostItems = 1024;
  constexpr size_t kMostBytes = size_t{1} << 20;
  const TaskProgress progress(listener, "lines");
  int64_t done = 0, total = 0;
  for (bool more = true; more;) {
    std::vector<typename decltype(reader.next())::value_type> group;
    try {
      for (size_t bytes = 0; group.size() < kMostItems && bytes < kMostBytes;) {
        if (!group.empty() && !reader.ready()) break;
        auto item = reader.next();
        more = item.has_value();
        if (!more) break;
        bytes += group.emplace_back(*std::move(item)).bytes();
      }
    } catch (const InputError&) {
      answer(group);
      throw;
    }
    answer(group);
    if (!more || !output.go_to_a_file()) continue;
    if (done == 0) total = count_items(files, open);
    progress.report(done += std::ssize(group), total);
  }
}

// Writes a line for each pair of `files`, as `score` and `align` do. `answer` gives the lines for a
// group of pairs, without their line feeds. A pair over the limit on a line's length reaches it
// blank, and gets a warning that says that it `was_passed_over`.
void answer_pairs(
    const std::vector<std::string>& files, const TableOptions& options, const Session& session,
    const std::function<std::vector<Answer<std::string>>(std::span<const InputPair>)>& answer,
    std::string_view was_passed_over, Output& output, Listener& listener);

// Gives `aligner` each pair of `files` that a line of output belongs to. `on_warning` is also told
// where the pair is.
void add_pairs(CorpusAligner& aligner, const std::vector<std::string>& files,
               const TableOptions& options, Listener& listener,
               const std::function<void(const Warning&, const std::string&)>& on_warning);

// Words the warnings of a file's lines for the command line. Of those that hold what a model was
// never trained on, it names the first twenty and counts the rest.
class LineWarnings {
 public:
  explicit LineWarnings(Listener& listener) : listener_(&listener) {}

  // `where` is like "a.txt, line 3".
  void add(const Warning& warning, const std::string& where);
  void finish() const;

 private:
  static constexpr int kMostNamedLines = 20;

  Listener* listener_;
  int64_t out_of_vocabulary_ = 0;
};

}  // namespace regard
