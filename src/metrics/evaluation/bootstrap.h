#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "metrics/metric.h"

// Bootstrap resampling (Koehn 2004): how far a score depends on which sentences were tested.
namespace regard {

struct Resampling {
  int count = 1000;
  uint64_t seed = 12345;
};

// One output's score, and its scores on corpora of the same size drawn with replacement.
struct Bootstrap {
  double score = 0;
  std::vector<double> resampled;
};

// The draws depend on `resampling` and the number of sentences alone. So the results for two
// outputs of one test set are paired, and no metric's result depends on which others are asked for.
Bootstrap bootstrap(const Metric& metric, std::span<const Statistics> sentences,
                    const Resampling& resampling = {});

struct Interval {
  double low = 0;
  double high = 0;
};

// The middle 95% of the resampled scores.
Interval confidence_interval(const Bootstrap& output);

// The two-sided p-value of the difference, if the outputs were equally good. This is
// sacreBLEU's --paired-bs, except that an output compared with itself gets 1.
double paired_p_value(const Bootstrap& output, const Bootstrap& baseline);

}  // namespace regard
