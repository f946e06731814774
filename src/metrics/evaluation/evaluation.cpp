#include "metrics/evaluation/evaluation.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <sstream>
#include "base/fail.h"
#include "metrics/evaluation/by_length.h"
#include "regard/version.h"

namespace regard {
namespace {

Measurement measure(const Metric& metric, std::span<const Statistics> output,
                    std::span<const Statistics> baseline, const EvaluationSettings& settings) {
  if (!settings.confidence && baseline.empty())
    return {.output = {metric.score(sum_statistics(output))}};

  const Resampling resampling{settings.resamples, static_cast<uint64_t>(settings.seed)};
  const auto estimate = [&](const Bootstrap& scores) {
    return settings.confidence ? Estimate{scores.score, confidence_interval(scores)}
                               : Estimate{scores.score};
  };
  const Bootstrap ours = bootstrap(metric, output, resampling);
  if (baseline.empty()) return {estimate(ours)};
  const Bootstrap theirs = bootstrap(metric, baseline, resampling);
  return {estimate(ours), BaselineComparison{.baseline = estimate(theirs),
                                             .difference = ours.score - theirs.score,
                                             .p_value = paired_p_value(ours, theirs)}};
}

std::string full_signature(const Metric& metric, const TestSet& set,
                           std::span<const TestSet::Item> items,
                           const EvaluationSettings& settings) {
  const auto [fewest, most] = std::ranges::minmax(
      items, {}, [](const TestSet::Item& item) { return item.references.size(); });
  std::string signature = metric.signature(most.references.size());
  if (fewest.references.size() != most.references.size()) {
    signature.replace(0, signature.find('|'), "nrefs:var");  // as sacreBLEU has it
  }
  if (set.is_plain) signature += "|captions:plain";
  signature += fmt::format("|version:regard-{}", version());
  if (settings.confidence || !set.baseline.empty()) {
    // sacreBLEU puts these after the first field.
    signature.insert(signature.find('|'),
                     fmt::format("|bs:{}|seed:{}", settings.resamples, settings.seed));
  }
  return signature;
}

std::vector<Statistics> statistics_of(const Metric& metric, std::span<const std::string> outputs,
                                      std::span<const TestSet::Item> items) {
  if (outputs.empty()) return {};
  std::vector<Statistics> statistics;
  statistics.reserve(items.size());
  for (const auto& [row, references] : items) {
    try {
      statistics.push_back(metric.statistics(outputs[row], references));
    } catch (const InputError& error) {
      refuse("{} of sentence {}: {}", metric.name(), row + 1, error.what());
    }
  }
  return statistics;
}

std::vector<LengthBucket> length_buckets(const TestSet& set, std::span<const TestSet::Item> items,
                                         const EvaluationSettings& settings) {
  if (!settings.by_length) return {};
  std::vector<std::string> sources;
  sources.reserve(items.size());
  for (const TestSet::Item& item : items) sources.push_back(set.sources[item.row]);
  return bucket_by_length(sources, settings.length_step);
}

}  // namespace

std::vector<std::string> listed_metrics(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  std::vector<std::string> names;
  for (std::string name; words >> name;) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) {
    refuse("--metrics names no metric; choose from {}", fmt::join(metric_names(), ", "));
  }
  return names;
}

std::vector<TestSet::Item> TestSet::items_for(const Metric& metric) const {
  std::vector<Item> items;
  if (metric.counts_sources_once() && !sources.empty()) {
    for (size_t i = 0; i < by_source.sources.size(); ++i) {
      items.push_back({by_source.first_rows[i], by_source.references[i]});
    }
    return items;
  }
  for (size_t row = 0; row < references.size(); ++row) {
    items.push_back(
        {row, is_table ? by_source.references[by_source.source_of_row[row]] : references[row]});
  }
  return items;
}

MetricResult evaluate(const TestSet& set, Metric& metric, const EvaluationSettings& settings) {
  std::vector<TestSet::Item> items = set.items_for(metric);
  if (metric.reads_source() && set.sources.empty())
    refuse("{} compares with the text that was translated; name that with --source FILE",
           metric.name());
  const References texts =
      metric.reads_source() ? with_sources(set.sources, set.references) : References();
  for (size_t row = 0; row < texts.size(); ++row) items[row].references = texts[row];
  for (const TestSet::Item& item : items) metric.expect(item.references);
  const std::vector<Statistics> output = statistics_of(metric, set.output, items);
  const std::vector<Statistics> baseline = statistics_of(metric, set.baseline, items);

  MetricResult result{.name = metric.name(),
                      .signature = full_signature(metric, set, items, settings),
                      .details = metric.details(sum_statistics(output)),
                      .overall = measure(metric, output, baseline, settings)};
  for (const LengthBucket& bucket : length_buckets(set, items, settings)) {
    const Measurement measurement =
        measure(metric, bucket.select(output),
                baseline.empty() ? baseline : bucket.select(baseline), settings);
    result.by_length.push_back(
        {bucket.min_words, bucket.max_words, bucket.sentences.size(), measurement});
  }
  return result;
}

}  // namespace regard
