#pragma once

#include <optional>
#include <string>
#include <vector>

#include "regard/error.h"
#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

// A file, or lines of UTF-8 in its place.
struct Lines {
  std::string name;  // its path, unless it has `lines`
  std::optional<std::vector<std::string>> lines;
};

// Whatever has no name is taken from the options, or left out.
struct TestTexts {
  Lines output;
  std::vector<Lines> references;
  Lines source, baseline;
};

struct MetricScore {
  std::string name;  // as sacreBLEU gives it
  double score = 0;
  std::string json;  // its entry in `--format json`, with the signature and all else that was asked
};

// A score for each of the "metrics". `options` are the flags of `regard evaluate`.
REGARD_API std::vector<MetricScore> evaluate(const TestTexts& texts, const Options& options,
                                             Listener& listener);

}  // namespace regard
