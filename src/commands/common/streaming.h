#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/task_progress.h"
#include "commands/common/outputs.h"
#include "regard/error.h"

// For commands that answer their input as they read it.
namespace regard {

// Tells the listener how much of the input is answered, if the answers are out of sight in a file.
class StreamProgress {
 public:
  // `count` reads the `files` once more, and returns how many items they have. It is called only if
  // they are regular files, and long.
  StreamProgress(const Output& output, std::span<const std::string> files,
                 std::function<int64_t()> count, Listener& listener);

  // Call when a group has been answered, and there may be more.
  void add(size_t items);

 private:
  bool shown_;
  std::function<int64_t()> count_;  // none once it has been called, or if it may not be
  TaskProgress progress_;
  int64_t done_ = 0, total_ = 0;
};

// Hands the items of `read` to `answer` in groups: as many as have arrived, up to a bound. So a
// file is batched well in bounded memory, and a pipe's line is answered at once. If reading fails,
// what came before the fault is still answered.
template <class Item, class Reader, class Read, class Answer>
void answer_in_groups(Reader& reader, const Read& read, const Answer& answer,
                      StreamProgress& progress) {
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
    if (more) progress.add(group.size());
  }
}

}  // namespace regard
