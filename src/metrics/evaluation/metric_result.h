#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metrics/evaluation/bootstrap.h"
#include "metrics/metric.h"

namespace regard {

struct Estimate {
  double score = 0;
  std::optional<Interval> interval;
};

struct BaselineComparison {
  Estimate baseline;
  double difference = 0;  // the output's score less the baseline's
  double p_value = 1;
};

// What one metric finds on one set of sentences.
struct Measurement {
  Estimate output;
  std::optional<BaselineComparison> comparison;
};

struct BucketResult {
  size_t min_words = 0;
  size_t max_words = 0;
  size_t sentences = 0;
  Measurement measurement;
};

struct MetricResult {
  std::string name;
  std::string signature;
  std::vector<MetricDetail> details;
  Measurement overall;
  std::vector<BucketResult> by_length;
};

std::string results_as_text(std::span<const MetricResult> results);
std::string result_as_json(const MetricResult& result);
std::string results_as_json(std::span<const MetricResult> results);

}  // namespace regard
