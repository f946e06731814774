#pragma once

#include "commands/evaluate/evaluate_results.h"
#include "commands/evaluate/evaluate_settings.h"

namespace regard {

// All that `evaluate` says of one metric: its score, significance, and scores by length.
MetricResult measure_test_set(Metric& metric, const TestSet& set, const EvaluateSettings& settings);

}  // namespace regard
