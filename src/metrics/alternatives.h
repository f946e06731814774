#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "metrics/metric.h"

namespace regard {

// Rows gathered by their source. The targets of one source are alternative right answers.
struct Alternatives {
  // One for each distinct source, in order of first appearance.
  std::vector<std::string> sources;
  References references;
  std::vector<size_t> first_rows;

  // For each row, its place in those lists.
  std::vector<size_t> source_of_row;
};

// Sources are the same if they differ only in how accents are composed. A blank source is like no
// other, and a target that an earlier row gave is not added again.
Alternatives group_by_source(std::span<const std::string> sources,
                             std::span<const std::string> targets);
// The same, where each row has several targets.
Alternatives group_by_source(std::span<const std::string> sources, const References& targets);

}  // namespace regard
