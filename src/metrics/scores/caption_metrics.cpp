#include "metrics/scores/scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/fail.h"
#include "metrics/scores/ngrams.h"
#include "metrics/tokenizers.h"

namespace regard {
namespace {

// The mean of a score for each picture.
class CaptionMetric : public Metric {
 public:
  explicit CaptionMetric(const MetricOptions& options) : options_(options) {}

  std::string signature(size_t reference_count) const final {
    return fmt::format("nrefs:{}|case:{}|tok:{}|scale:100", reference_count,
                       options_.lowercase ? "lc" : "mixed", name_of(options_.tokenize));
  }
  bool counts_sources_once() const final { return true; }
  double score(std::span<const double> sums) const final { return 100 * sums[0] / sums[1]; }

 protected:
  std::u32string words(std::string_view line, WordSymbols& symbols) const {
    return spell_tokens(line, options_, symbols);
  }

 private:
  MetricOptions options_;
};

double longest_common_subsequence(std::u32string_view a, std::u32string_view b) {
  constexpr size_t kMostWords = 10'000;
  if (std::max(a.size(), b.size()) > kMostWords) refuse("it has more than {} words", kMostWords);
  std::vector<int> lengths(b.size() + 1);
  for (const char32_t word : a) {
    int diagonal = 0;
    for (size_t j = 0; j < b.size(); ++j) {
      const int best = word == b[j] ? diagonal + 1 : std::max(lengths[j], lengths[j + 1]);
      diagonal = std::exchange(lengths[j + 1], best);
    }
  }
  return lengths.back();
}

class RougeL final : public CaptionMetric {
 public:
  using CaptionMetric::CaptionMetric;

  std::string name() const override { return "ROUGE-L"; }

  // The best precision and the best recall may come from different references.
  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    constexpr double kBetaSquared = 1.2 * 1.2;
    WordSymbols symbols;
    const std::u32string output = words(hypothesis, symbols);
    double precision = 0;
    double recall = 0;
    for (const std::string& reference : references) {
      const std::u32string expected = words(reference, symbols);
      const double common = longest_common_subsequence(output, expected);
      if (common == 0) continue;
      precision = std::max(precision, common / static_cast<double>(output.size()));
      recall = std::max(recall, common / static_cast<double>(expected.size()));
    }
    if (precision == 0) return {0, 1};
    return {(1 + kBetaSquared) * precision * recall / (recall + kBetaSquared * precision), 1};
  }
};

class Cider final : public CaptionMetric {
 public:
  using CaptionMetric::CaptionMetric;

  std::string name() const override { return "CIDEr-D"; }

  void expect(std::span<const std::string> references) override {
    std::set<std::u32string> met;
    for (const std::string& reference : references) {
      for (const auto& [ngram, count] : counts_of(words(reference, symbols_))) met.insert(ngram);
    }
    for (const std::u32string& ngram : met) ++pictures_with_[ngram];
    ++pictures_;
  }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    constexpr double kSigma = 6;
    const Weighted output = weighted(hypothesis);
    double sum = 0;
    for (const std::string& reference : references) {
      const Weighted expected = weighted(reference);
      const double closeness =
          std::exp(-std::pow((output.bigrams - expected.bigrams) / kSigma, 2) / 2);
      for (const auto& [ngram, weight] : output.weights) {
        const auto other = expected.weights.find(ngram);
        if (other == expected.weights.end() || weight == 0) continue;
        const size_t n = ngram.size() - 1;
        sum += closeness * std::min(weight, other->second) * other->second /
               std::sqrt(output.squares[n] * expected.squares[n]);
      }
    }
    return {10 * sum / kLongestNgram / static_cast<double>(references.size()), 1};
  }

 private:
  static constexpr size_t kLongestNgram = 4;
  using Counts = std::map<std::u32string, double>;

  struct Weighted {
    Counts weights;
    std::array<double, kLongestNgram> squares{};
    double bigrams = 0;  // COCO's measure of length
  };

  static Counts counts_of(const std::u32string& text) {
    Counts counts;
    for (size_t n = 1; n <= kLongestNgram; ++n) {
      for (size_t i = 0; i + n <= text.size(); ++i) ++counts[text.substr(i, n)];
    }
    return counts;
  }

  // TF-IDF: each n-gram's count times its log inverse frequency among the pictures.
  Weighted weighted(std::string_view line) const {
    const std::u32string text = words(line, symbols_);
    Weighted result{.weights = counts_of(text),
                    .bigrams = static_cast<double>(ngram_count(text.size(), 2))};
    for (auto& [ngram, weight] : result.weights) {
      const auto found = pictures_with_.find(ngram);
      weight *= std::log(pictures_ / (found != pictures_with_.end() ? found->second : 1));
      result.squares[ngram.size() - 1] += weight * weight;
    }
    return result;
  }

  mutable WordSymbols symbols_;  // a new word changes no other's symbol
  Counts pictures_with_;
  double pictures_ = 0;
};

}  // namespace

std::unique_ptr<Metric> make_rouge_l(const MetricOptions& options) {
  return std::make_unique<RougeL>(options);
}

std::unique_ptr<Metric> make_cider(const MetricOptions& options) {
  return std::make_unique<Cider>(options);
}

}  // namespace regard
