#include "metrics/metric.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/fail.h"
#include "metrics/scores/scores.h"

namespace regard {
namespace {

struct KnownMetric {
  std::string_view name;
  std::unique_ptr<Metric> (*make)(const MetricOptions&);
};

template <int kOrder>
std::unique_ptr<Metric> make_bleu_of(const MetricOptions& options) {
  return make_bleu_up_to(kOrder, options);
}

constexpr std::array kKnownMetrics{
    KnownMetric{"bleu", make_bleu},
    KnownMetric{"chrf", make_chrf},
    KnownMetric{"chrf++", make_chrf_plus_plus},
    KnownMetric{"ter", make_ter},
    KnownMetric{"accuracy", make_accuracy},
    KnownMetric{"word-error", make_word_error},
    KnownMetric{"phone-error", make_phone_error},
    KnownMetric{"edit-distance", make_edit_distance},
    KnownMetric{"aer", make_alignment_error},
    KnownMetric{"bleu-1", make_bleu_of<1>},
    KnownMetric{"bleu-2", make_bleu_of<2>},
    KnownMetric{"bleu-3", make_bleu_of<3>},
    KnownMetric{"bleu-4", make_bleu_of<4>},
    KnownMetric{"rouge-l", make_rouge_l},
    KnownMetric{"cider", make_cider},
    KnownMetric{"kept", make_kept},
    KnownMetric{"looped", make_looped},
};

}  // namespace

std::vector<std::string_view> metric_names() {
  std::vector<std::string_view> names;
  names.reserve(kKnownMetrics.size());
  for (const KnownMetric& known : kKnownMetrics) names.push_back(known.name);
  return names;
}

std::unique_ptr<Metric> make_metric(std::string_view name, const MetricOptions& options) {
  for (const KnownMetric& known : kKnownMetrics) {
    if (known.name == name) return known.make(options);
  }
  refuse("unknown metric '{}'; choose from {}", name, fmt::join(metric_names(), ", "));
}

References with_sources(std::span<const std::string> sources, References references) {
  for (size_t i = 0; i < references.size(); ++i)
    references[i].insert(references[i].begin(), sources[i]);
  return references;
}

std::vector<Statistics> sentence_statistics(const Metric& metric,
                                            std::span<const std::string> hypotheses,
                                            const References& references) {
  if (hypotheses.size() != references.size()) {
    refuse("there are {} outputs but references for {}; each output needs its own",
           hypotheses.size(), references.size());
  }
  if (hypotheses.empty()) refuse("there is nothing to score; give at least one sentence");

  std::vector<Statistics> sentences;
  sentences.reserve(hypotheses.size());
  for (size_t i = 0; i < hypotheses.size(); ++i) {
    if (references[i].empty()) refuse("sentence {} has no reference; give it at least one", i + 1);
    sentences.push_back(metric.statistics(hypotheses[i], references[i]));
  }
  return sentences;
}

Statistics sum_statistics(std::span<const Statistics> sentences) {
  Statistics sums(sentences.empty() ? 0 : sentences.front().size());
  for (const Statistics& sentence : sentences) add_statistics(sums, sentence);
  return sums;
}

double corpus_score(const Metric& metric, std::span<const std::string> hypotheses,
                    const References& references) {
  return metric.score(sum_statistics(sentence_statistics(metric, hypotheses, references)));
}

}  // namespace regard
