#pragma once

#include <memory>

#include "metrics/metric.h"

// As the COCO caption evaluation (Chen et al., 2015) computes them, times 100. Words are found as
// for BLEU.
namespace regard {

// Lin (2004): an F-score of the longest common subsequence.
std::unique_ptr<Metric> make_rouge_l(const MetricOptions& options);

// Vedantam et al. (2015), section 8: CIDEr-D.
std::unique_ptr<Metric> make_cider(const MetricOptions& options);

}  // namespace regard
