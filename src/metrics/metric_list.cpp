#include "metrics/metric_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "metrics/metric.h"

namespace regard {

std::vector<std::string> listed_metrics(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  std::vector<std::string> names;
  for (std::string name; words >> name;) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) {
    refuse("--metrics names no metric; choose from {}", fmt::join(metric_names(), ", "));
  }
  return names;
}

}  // namespace regard
