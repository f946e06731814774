#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// The alignment error rate of Och and Ney (2003). Output and reference are lines of Pharaoh links.
std::unique_ptr<Metric> make_alignment_error(const MetricOptions& options);

}  // namespace regard
