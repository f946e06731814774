#include "metrics/alternatives.h"

#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {

Alternatives group_by_source(std::span<const std::string> sources, const References& targets) {
  if (sources.size() != targets.size()) {
    fail("cannot group {} targets by {} sources", targets.size(), sources.size());
  }
  Alternatives groups;
  std::unordered_map<std::string, size_t> places;
  std::set<std::pair<size_t, std::string_view>> listed;
  for (size_t row = 0; row < sources.size(); ++row) {
    size_t place = groups.sources.size();
    if (!is_blank(sources[row])) place = places.emplace(to_nfc(sources[row]), place).first->second;
    const bool is_first = place == groups.sources.size();
    if (is_first) {
      groups.sources.push_back(sources[row]);
      groups.references.emplace_back();
      groups.first_rows.push_back(row);
    }
    groups.source_of_row.push_back(place);
    for (const std::string& target : targets[row]) {
      const bool is_new = listed.emplace(place, target).second;
      if (is_new || is_first) groups.references[place].push_back(target);
    }
  }
  return groups;
}

Alternatives group_by_source(std::span<const std::string> sources,
                             std::span<const std::string> targets) {
  References one_each;
  one_each.reserve(targets.size());
  for (const std::string& target : targets) one_each.push_back({target});
  return group_by_source(sources, one_each);
}

}  // namespace regard
