#include "metrics/accuracy.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"
#include "metrics/python_text.h"

namespace regard {
namespace {

enum Count : size_t { kCorrect, kLines };

class Accuracy final : public Metric {
 public:
  explicit Accuracy(bool lowercase) : lowercase_(lowercase) {}

  std::string name() const override { return "accuracy"; }

  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|case:{}|norm:nfc", reference_count, lowercase_ ? "lc" : "mixed");
  }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    const std::u32string output = normalized(hypothesis);
    const bool correct = std::ranges::any_of(
        references, [&](const std::string& reference) { return normalized(reference) == output; });
    return {correct ? 1.0 : 0.0, 1.0};
  }

  double score(std::span<const double> sums) const override {
    return 100 * sums[kCorrect] / sums[kLines];
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"correct", {sums[kCorrect]}}, {"lines", {sums[kLines]}}};
  }

 private:
  std::u32string normalized(std::string_view line) const {
    const std::u32string text = python::decode(to_nfc(lowercase_ ? python::lower(line) : line));
    return std::u32string(python::strip(text));
  }

  bool lowercase_;
};

}  // namespace

std::unique_ptr<Metric> make_accuracy(const MetricOptions& options) {
  return std::make_unique<Accuracy>(options.lowercase);
}

}  // namespace regard
