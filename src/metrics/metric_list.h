#pragma once

#include <string>
#include <vector>

namespace regard {

// The names in the comma-separated list of --metrics, each once.
std::vector<std::string> listed_metrics(std::string list);

}  // namespace regard
