#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// How BLEU finds words. These are sacreBLEU's 13a, intl, char, zh and none.
enum class MetricTokenizer { v13a, intl, character, zh, none };

// How chrF combines its n-gram orders.
enum class ChrfSmoothing {
  automatic,        // effective_order
  effective_order,  // sacreBLEU's default: one F-score, over the orders that occur
  epsilon,          // the original chrF++.py: the mean of every order's F-score
};

// As in sacreBLEU, chrF and TER heed neither `tokenize` nor `lowercase`: they have their own.
struct MetricOptions {
  MetricTokenizer tokenize = MetricTokenizer::v13a;
  bool lowercase = false;
  bool chrf_lowercase = false;
  ChrfSmoothing chrf_smoothing = ChrfSmoothing::automatic;
  bool ter_case_sensitive = false;
  bool brevity_penalty = true;
};

// One sentence's sufficient statistics. Those of a corpus are their element-wise sums.
using Statistics = std::vector<double>;

inline void add_statistics(Statistics& sums, const Statistics& sentence) {
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += sentence[i];
}

// A figure behind a score, such as BLEU's brevity penalty.
struct MetricDetail {
  std::string name;  // in snake case
  std::vector<double> values;
  int decimals = 0;  // for display; none for counts
};

// A metric is statistics that add up over sentences, and a score from their sums. Any part or
// resample of a corpus is then scored without reading its text again.
class Metric {
 public:
  virtual ~Metric() = default;

  // As papers print it: "BLEU", "chrF2++".
  virtual std::string name() const = 0;
  // Every setting that bears on the score, as in "nrefs:1|case:mixed|tok:13a".
  virtual std::string signature(size_t reference_count) const = 0;
  virtual bool higher_is_better() const { return true; }
  // Whether it is defined over distinct sources, so that a source with several rows counts once.
  virtual bool counts_sources_once() const { return false; }
  // Whether it takes a sentence's source before its references, as with_sources() puts it.
  virtual bool reads_source() const { return false; }

  // A metric may weigh words by the whole test set. Call this for each sentence before
  // `statistics`.
  virtual void expect(std::span<const std::string> /*references*/) {}
  // Takes UTF-8 text and at least one reference. The result has the same size for every sentence.
  virtual Statistics statistics(std::string_view hypothesis,
                                std::span<const std::string> references) const = 0;
  virtual double score(std::span<const double> sums) const = 0;
  virtual std::vector<MetricDetail> details(std::span<const double> /*sums*/) const { return {}; }
};

// The names that make_metric knows.
std::vector<std::string_view> metric_names();
// Refuses an unknown name, listing the known.
std::unique_ptr<Metric> make_metric(std::string_view name, const MetricOptions& options = {});

using References = std::vector<std::vector<std::string>>;  // [sentence][reference]

References with_sources(std::span<const std::string> sources, References references);

// Refuses an empty corpus, unequal counts, and a sentence with no reference.
std::vector<Statistics> sentence_statistics(const Metric& metric,
                                            std::span<const std::string> hypotheses,
                                            const References& references);
Statistics sum_statistics(std::span<const Statistics> sentences);
double corpus_score(const Metric& metric, std::span<const std::string> hypotheses,
                    const References& references);

}  // namespace regard
