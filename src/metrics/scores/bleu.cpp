#include "metrics/scores/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrics/scores/ngrams.h"
#include "metrics/tokenizers.h"

namespace regard {
namespace {

constexpr size_t kOrders = 4;

// Indices into the statistics. Matches and totals have one for each n-gram order.
constexpr size_t kOutputLength = 0;
constexpr size_t kReferenceLength = 1;
constexpr size_t kMatches = 2;
constexpr size_t kTotals = kMatches + kOrders;

// The closest reference length; the shorter on a tie.
size_t closest_length(std::span<const std::u32string> references, size_t length) {
  const auto distance_then_size = [length](const std::u32string& reference) {
    const size_t size = reference.size();
    return std::pair(std::max(size, length) - std::min(size, length), size);
  };
  return std::ranges::min_element(references, {}, distance_then_size)->size();
}

double brevity_penalty(std::span<const double> sums) {
  if (sums[kOutputLength] >= sums[kReferenceLength]) return 1;
  if (sums[kOutputLength] == 0) return 0;
  return std::exp(1 - sums[kReferenceLength] / sums[kOutputLength]);
}

// In percent. The first order with no match is granted half a match, the next a quarter, and so
// on (Chen and Cherry 2014, method 3), unless not even a word matches.
std::vector<double> precisions(std::span<const double> sums) {
  std::vector<double> percent(kOrders);
  if (sums[kMatches] == 0) return percent;
  double granted = 1;
  for (size_t n = 0; n < kOrders && sums[kTotals + n] > 0; ++n) {
    double matches = sums[kMatches + n];
    if (matches == 0) matches = granted /= 2;
    percent[n] = 100 * matches / sums[kTotals + n];
  }
  return percent;
}

class Bleu final : public Metric {
 public:
  Bleu(std::string name, size_t orders, const MetricOptions& options)
      : name_(std::move(name)), orders_(orders), options_(options) {}

  std::string name() const override { return name_; }

  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|case:{}|eff:no|tok:{}|smooth:exp{}", reference_count,
                       options_.lowercase ? "lc" : "mixed", name_of(options_.tokenize),
                       options_.brevity_penalty ? "" : "|bp:no");
  }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    WordSymbols symbols;
    const std::u32string output = spell_tokens(hypothesis, options_, symbols);
    std::vector<std::u32string> expected;
    expected.reserve(references.size());
    for (const std::string& reference : references) {
      expected.push_back(spell_tokens(reference, options_, symbols));
    }
    const std::vector<size_t> matches = Ngrams(output, kOrders).clipped_matches(expected);

    Statistics counts(kTotals + kOrders);
    counts[kOutputLength] = output.size();
    counts[kReferenceLength] = closest_length(expected, output.size());
    for (size_t n = 0; n < kOrders; ++n) {
      counts[kMatches + n] = matches[n];
      counts[kTotals + n] = ngram_count(output.size(), n + 1);
    }
    return counts;
  }

  double score(std::span<const double> sums) const override {
    double log_sum = 0;
    for (const double precision : counted_precisions(sums)) {
      if (precision == 0) return 0;
      log_sum += std::log(precision);
    }
    return (options_.brevity_penalty ? brevity_penalty(sums) : 1) *
           std::exp(log_sum / static_cast<double>(orders_));
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"precisions", counted_precisions(sums), 1},
            {"brevity_penalty", {brevity_penalty(sums)}, 3},
            {"output_length", {sums[kOutputLength]}},
            {"reference_length", {sums[kReferenceLength]}}};
  }

 private:
  std::vector<double> counted_precisions(std::span<const double> sums) const {
    std::vector<double> all = precisions(sums);
    all.resize(orders_);
    return all;
  }

  std::string name_;
  size_t orders_;
  MetricOptions options_;
};

}  // namespace

std::unique_ptr<Metric> make_bleu(const MetricOptions& options) {
  return std::make_unique<Bleu>("BLEU", kOrders, options);
}

std::unique_ptr<Metric> make_bleu_up_to(int order, const MetricOptions& options) {
  return std::make_unique<Bleu>(fmt::format("BLEU-{}", order), order, options);
}

}  // namespace regard
