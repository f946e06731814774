#pragma once

#include <span>
#include <string>
#include <vector>

#include "metrics/alternatives.h"
#include "metrics/evaluation/metric_result.h"

namespace regard {

// Outputs with their references, lined up.
struct TestSet {
  // One for each row. A table's blank rows are left out.
  std::vector<std::string> output;
  std::vector<std::string> baseline;  // or none
  std::vector<std::string> sources;   // or none; without their feature tags
  References references;

  Alternatives by_source;  // empty if there are no sources
  bool is_table = false;
  bool is_plain = false;  // whether captions were put in lower case, without punctuation

  struct Item {
    size_t row;
    std::span<const std::string> references;
  };
  // The rows that a metric scores, and what against.
  std::vector<Item> items_for(const Metric& metric) const;
};

struct EvaluationSettings {
  MetricOptions metric_options;
  bool confidence = false;
  int resamples = Resampling{}.count;
  int seed = Resampling{}.seed;
  bool by_length = false;
  int length_step = 10;
};

// The names in a comma-separated list such as --metrics, each once.
std::vector<std::string> listed_metrics(std::string list);

// All that there is to say by one metric: its score, significance, and scores by length.
MetricResult evaluate(const TestSet& set, Metric& metric, const EvaluationSettings& settings);

}  // namespace regard
