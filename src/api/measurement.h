#pragma once

#include "api/evaluate_results.h"
#include "api/evaluate_settings.h"

namespace regard {

// All that `evaluate` says of one metric: its score, significance, and scores by length.
MetricResult measure_test_set(Metric& metric, const TestSet& set, const EvaluateSettings& settings);

}  // namespace regard
