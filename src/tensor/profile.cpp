#include "tensor/profile.h"

#include <fmt/format.h>

#include <algorithm>

namespace regard {

void Profile::add(std::string_view name, Way way, std::chrono::duration<double> time) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[name];
  (way == Way::forward ? entry.forward : entry.backward) += time.count();
  ++entry.calls;
}

std::vector<std::string> Profile::describe() const {
  std::vector<std::pair<std::string_view, Entry>> rows(entries_.begin(), entries_.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.total(); });
  double total = 0;
  for (const auto& [name, entry] : rows) total += entry.total();

  std::vector<std::string> lines{fmt::format("{:<24}{:>10}{:>11}{:>8}{:>11}", "Operation",
                                             "Forward s", "Backward s", "Share", "Calls")};
  for (const auto& [name, entry] : rows) {
    lines.push_back(fmt::format("{:<24}{:>10.3f}{:>11.3f}{:>7.1f}%{:>11}", name, entry.forward,
                                entry.backward, 100 * entry.total() / total, entry.calls));
  }
  lines.push_back(fmt::format(
      "Operations took {:.3f} s, and the command {:.3f} s. Threads that search apart each count.",
      total, std::chrono::duration<double>(Clock::now() - began_).count()));
  return lines;
}

}  // namespace regard
