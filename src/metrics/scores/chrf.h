#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// Popović (2015): an F-score over character n-grams up to 6, with recall weighted by beta = 2.
std::unique_ptr<Metric> make_chrf(const MetricOptions& options);

// Popović (2017): the same, with single words and pairs of words as two more orders.
std::unique_ptr<Metric> make_chrf_plus_plus(const MetricOptions& options);

}  // namespace regard
