#pragma once

#include <memory>

#include "metrics/metric.h"

// The measures of pronunciation and inflection. Accents are composed first, and white space at
// either end of a line is left out.
namespace regard {

// The percentage of outputs that equal one of their references. For the others, lower is better.
std::unique_ptr<Metric> make_accuracy(const MetricOptions& options);

// The percentage of outputs whose space-separated symbols equal those of none of their references.
std::unique_ptr<Metric> make_word_error(const MetricOptions& options);

// The edits of such symbols that lead to each output's closest reference, as a percentage of those
// references' symbols.
std::unique_ptr<Metric> make_phone_error(const MetricOptions& options);

// The mean number of character edits that lead to the closest reference.
std::unique_ptr<Metric> make_edit_distance(const MetricOptions& options);

}  // namespace regard
