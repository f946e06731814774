#include "commands/common/streaming.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace regard {
namespace {

// /dev/stdin may be a regular file, but on some systems a second reader would move the first.
bool can_be_read_twice(const std::string& path) {
  std::error_code ignored;
  return path != "-" && !path.starts_with("/dev/") &&
         std::filesystem::is_regular_file(path, ignored);
}

// A fault in the input is for the reader that answers to find, in its turn.
int64_t count_or_zero(const std::function<int64_t()>& count) try {
  return count();
} catch (const InputError&) {
  return 0;
}

}  // namespace

StreamProgress::StreamProgress(const Output& output, std::span<const std::string> files,
                               std::function<int64_t()> count, Listener& listener)
    : shown_(output.go_to_a_file()),
      count_(std::ranges::all_of(files, can_be_read_twice) ? std::move(count) : nullptr),
      progress_(listener, "lines") {}

void StreamProgress::add(size_t items) {
  if (!shown_) return;
  if (count_) total_ = count_or_zero(std::exchange(count_, nullptr));
  progress_.report(done_ += static_cast<int64_t>(items), total_);
}

}  // namespace regard
