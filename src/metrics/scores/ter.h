#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// Translation edit rate (Snover et al. 2006), as sacreBLEU computes it by default.
std::unique_ptr<Metric> make_ter(const MetricOptions& options);

}  // namespace regard
