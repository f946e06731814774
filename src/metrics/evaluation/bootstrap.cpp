#include "metrics/evaluation/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/random.h"

namespace regard {

Bootstrap bootstrap(const Metric& metric, std::span<const Statistics> sentences,
                    const Resampling& resampling) {
  if (sentences.empty() || resampling.count < 1) {
    fail("a bootstrap needs sentences and resamples, but got {} and {}", sentences.size(),
         resampling.count);
  }
  Statistics sums = sum_statistics(sentences);
  Bootstrap result{.score = metric.score(sums)};
  result.resampled.reserve(resampling.count);
  for (int resample = 0; resample < resampling.count; ++resample) {
    Random random = Random(resampling.seed).at("bootstrap").at(resample);
    std::ranges::fill(sums, 0);
    for (size_t drawn = 0; drawn < sentences.size(); ++drawn) {
      add_statistics(sums, sentences[random.below(sentences.size())]);
    }
    result.resampled.push_back(metric.score(sums));
  }
  return result;
}

Interval confidence_interval(const Bootstrap& output) {
  std::vector<double> scores = output.resampled;
  std::ranges::sort(scores);
  const size_t tail = scores.size() / 40;  // 2.5% at each end
  return {scores[tail], scores[scores.size() - 1 - tail]};
}

double paired_p_value(const Bootstrap& output, const Bootstrap& baseline) {
  const size_t count = output.resampled.size();
  if (baseline.resampled.size() != count) {
    fail("cannot pair {} resamples with {}", count, baseline.resampled.size());
  }
  std::vector<double> gaps(count);
  for (size_t i = 0; i < count; ++i) {
    gaps[i] = std::abs(output.resampled[i] - baseline.resampled[i]);
  }

  // Centred on their mean, the differences give the null distribution. A tie counts as chance, or
  // two identical outputs would differ significantly.
  const double mean = std::accumulate(gaps.begin(), gaps.end(), 0.0) / count;
  const double observed = std::abs(output.score - baseline.score);
  const auto as_large =
      std::ranges::count_if(gaps, [&](double gap) { return gap - mean >= observed; });
  return (as_large + 1.0) / (count + 1.0);
}

}  // namespace regard
