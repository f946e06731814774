#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// Papineni et al. (2002), as sacreBLEU computes it by default: four orders, smoothed as in mteval.
std::unique_ptr<Metric> make_bleu(const MetricOptions& options);

// The same with n-grams up to `order`, from 1 to 4, which its name then tells.
std::unique_ptr<Metric> make_bleu_up_to(int order, const MetricOptions& options);

}  // namespace regard
