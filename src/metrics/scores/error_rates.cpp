#include "metrics/scores/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/unicode.h"
#include "metrics/python_text.h"
#include "metrics/scores/edits.h"
#include "metrics/scores/ngrams.h"

namespace regard {
namespace {

// Each rate has two statistics: its numerator and its denominator.
class Rate : public Metric {
 public:
  explicit Rate(const MetricOptions& options) : lowercase_(options.lowercase) {}

  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|case:{}|norm:nfc", reference_count, lowercase_ ? "lc" : "mixed");
  }

  bool higher_is_better() const override { return false; }

  double score(std::span<const double> sums) const override {
    if (sums[1] == 0) return sums[0] > 0 ? 100 : 0;
    return 100 * sums[0] / sums[1];
  }

 protected:
  std::u32string characters(std::string_view line) const {
    const std::u32string text = python::decode(to_nfc(lowercase_ ? python::lower(line) : line));
    return std::u32string(python::strip(text));
  }

  std::u32string phones(std::string_view line, WordSymbols& symbols) const {
    return symbols.spell(python::split(characters(line)));
  }

 private:
  bool lowercase_;
};

class Accuracy final : public Rate {
 public:
  using Rate::Rate;

  std::string name() const override { return "accuracy"; }
  bool higher_is_better() const override { return true; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    const std::u32string output = characters(hypothesis);
    const bool right = std::ranges::any_of(
        references, [&](const std::string& reference) { return characters(reference) == output; });
    return {right ? 1.0 : 0.0, 1.0};
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"correct", {sums[0]}}, {"lines", {sums[1]}}};
  }
};

class WordError final : public Rate {
 public:
  using Rate::Rate;

  std::string name() const override { return "word-error"; }
  bool counts_sources_once() const override { return true; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    WordSymbols symbols;
    const std::u32string output = phones(hypothesis, symbols);
    const bool right = std::ranges::any_of(references, [&](const std::string& reference) {
      return phones(reference, symbols) == output;
    });
    return {right ? 0.0 : 1.0, 1.0};
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"wrong", {sums[0]}}, {"sources", {sums[1]}}};
  }
};

class PhoneError final : public Rate {
 public:
  using Rate::Rate;

  std::string name() const override { return "phone-error"; }
  bool counts_sources_once() const override { return true; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    WordSymbols symbols;
    const std::u32string output = phones(hypothesis, symbols);
    size_t fewest = std::numeric_limits<size_t>::max();
    size_t length = 0;
    for (const std::string& reference : references) {
      const std::u32string expected = phones(reference, symbols);
      const size_t edits = levenshtein(output, expected);
      // On a tie the longer reference counts, so that the references' order does not matter.
      if (edits < fewest || (edits == fewest && expected.size() > length)) {
        fewest = edits;
        length = expected.size();
      }
    }
    return {static_cast<double>(fewest), static_cast<double>(length)};
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"edits", {sums[0]}}, {"reference_length", {sums[1]}}};
  }
};

class MeanEditDistance final : public Rate {
 public:
  using Rate::Rate;

  std::string name() const override { return "edit-distance"; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    const std::u32string output = characters(hypothesis);
    size_t fewest = std::numeric_limits<size_t>::max();
    for (const std::string& reference : references) {
      fewest = std::min(fewest, levenshtein(output, characters(reference)));
    }
    return {static_cast<double>(fewest), 1.0};
  }

  double score(std::span<const double> sums) const override { return sums[0] / sums[1]; }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"edits", {sums[0]}}, {"lines", {sums[1]}}};
  }
};

}  // namespace

std::unique_ptr<Metric> make_accuracy(const MetricOptions& options) {
  return std::make_unique<Accuracy>(options);
}

std::unique_ptr<Metric> make_word_error(const MetricOptions& options) {
  return std::make_unique<WordError>(options);
}

std::unique_ptr<Metric> make_phone_error(const MetricOptions& options) {
  return std::make_unique<PhoneError>(options);
}

std::unique_ptr<Metric> make_edit_distance(const MetricOptions& options) {
  return std::make_unique<MeanEditDistance>(options);
}

}  // namespace regard
