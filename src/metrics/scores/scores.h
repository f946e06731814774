#pragma once

#include <memory>

#include "metrics/metric.h"

namespace regard {

// Papineni et al. (2002), as sacreBLEU computes it by default: four orders, smoothed as in mteval.
std::unique_ptr<Metric> make_bleu(const MetricOptions& options);

// The same with n-grams up to `order`, from 1 to 4, which its name then tells.
std::unique_ptr<Metric> make_bleu_up_to(int order, const MetricOptions& options);

// Popović (2015): an F-score over character n-grams up to 6, with recall weighted by beta = 2.
std::unique_ptr<Metric> make_chrf(const MetricOptions& options);

// Popović (2017): the same, with single words and pairs of words as two more orders.
std::unique_ptr<Metric> make_chrf_plus_plus(const MetricOptions& options);

// Translation edit rate (Snover et al. 2006), as sacreBLEU computes it by default.
std::unique_ptr<Metric> make_ter(const MetricOptions& options);

// The measures of pronunciation and inflection. Accents are composed first, and white space at
// either end of a line is left out.
// The percentage of outputs that equal one of their references. For the others, lower is better.
std::unique_ptr<Metric> make_accuracy(const MetricOptions& options);

// The percentage of outputs whose space-separated symbols equal those of none of their references.
std::unique_ptr<Metric> make_word_error(const MetricOptions& options);

// The edits of such symbols that lead to each output's closest reference, as a percentage of those
// references' symbols.
std::unique_ptr<Metric> make_phone_error(const MetricOptions& options);

// The mean number of character edits that lead to the closest reference.
std::unique_ptr<Metric> make_edit_distance(const MetricOptions& options);

// As the COCO caption evaluation (Chen et al., 2015) computes them, times 100. Words are found as
// for BLEU.
// Lin (2004): an F-score of the longest common subsequence.
std::unique_ptr<Metric> make_rouge_l(const MetricOptions& options);

// Vedantam et al. (2015), section 8: CIDEr-D.
std::unique_ptr<Metric> make_cider(const MetricOptions& options);

// These compare an output with its source.
std::unique_ptr<Metric> make_kept(const MetricOptions& options);
std::unique_ptr<Metric> make_looped(const MetricOptions& options);

// The alignment error rate of Och and Ney (2003). Output and reference are lines of Pharaoh links.
std::unique_ptr<Metric> make_alignment_error(const MetricOptions& options);

}  // namespace regard
