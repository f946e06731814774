#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// The percentage of lines that equal one of their references, but for white space at either end
// and for how accents are composed.
std::unique_ptr<Metric> make_accuracy(const MetricOptions& options);

}  // namespace regard
