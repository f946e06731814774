#include "regard/options.h"

#include <algorithm>

#include "base/ascii.h"

namespace regard {
namespace {

constexpr size_t kLongestName = 64;
constexpr size_t kShortestPart = 3;

std::string as_flag_name(std::string_view typed) {
  std::string name = ascii_lower(typed);
  std::ranges::replace(name, '_', '-');
  return name;
}

// Insertions, deletions, substitutions and swaps of neighbours each count as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) cost[i][0] = i;
  for (size_t j = 0; j <= b.size(); ++j) cost[0][j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    for (size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

// As "beam" is of "beam-size", or "train" of "training".
bool is_part_of(std::string_view part, std::string_view whole) {
  return part.size() >= kShortestPart && (whole.starts_with(part) || whole.ends_with(part));
}

}  // namespace

Options::Options(std::initializer_list<std::pair<std::string, std::string>> values) {
  for (const auto& [name, value] : values) add(name, {value});
}

Options& Options::set(const std::string& name, std::string value) {
  return erase(name).add(name, {std::move(value)});
}

Options& Options::add(const std::string& name, Words words) {
  uses_[name].push_back(std::move(words));
  return *this;
}

Options& Options::override_with(const Options& stronger) {
  for (const auto& [name, uses] : stronger.uses_) uses_[name] = uses;
  return *this;
}

Options& Options::erase(const std::string& name) {
  uses_.erase(name);
  return *this;
}

std::string Options::value(const std::string& name) const {
  const auto found = uses_.find(name);
  if (found == uses_.end() || found->second.empty() || found->second.front().empty()) return "";
  return found->second.front().front();
}

std::string nearest_name(std::string_view typed, std::span<const std::string> known) {
  if (typed.size() > kLongestName) return "";
  const std::string name = as_flag_name(typed);
  std::string nearest;
  size_t least = std::string::npos;
  for (const std::string& candidate : known) {
    const size_t distance = edit_distance(name, candidate);
    const bool close = distance <= (name.size() + 1) / 3 || is_part_of(name, candidate) ||
                       is_part_of(candidate, name);
    if (close && distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace regard
