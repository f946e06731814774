#include "metrics/scores/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "metrics/python_text.h"
#include "metrics/scores/edits.h"
#include "metrics/scores/ngrams.h"

namespace regard {
namespace {

class Ter final : public Metric {
 public:
  explicit Ter(bool case_sensitive) : case_sensitive_(case_sensitive) {}

  std::string name() const override { return "TER"; }

  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|case:{}|tok:tercom|norm:no|punct:yes|asian:no", reference_count,
                       case_sensitive_ ? "mixed" : "lc");
  }

  bool higher_is_better() const override { return false; }

  // The edits to the closest reference, and the mean length of them all.
  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    WordSymbols symbols;
    const std::u32string output = words(hypothesis, symbols);
    int fewest = std::numeric_limits<int>::max();
    double total_length = 0;
    for (const std::string& reference : references) {
      const std::u32string expected = words(reference, symbols);
      fewest = std::min(fewest, edits_with_shifts(output, expected));
      total_length += expected.size();
    }
    return {static_cast<double>(fewest), total_length / references.size()};
  }

  double score(std::span<const double> sums) const override {
    if (sums[1] == 0) return sums[0] > 0 ? 100 : 0;
    return 100 * (sums[0] / sums[1]);
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"edits", {sums[0]}}, {"reference_length", {sums[1]}, 1}};
  }

 private:
  std::u32string words(std::string_view line, WordSymbols& symbols) const {
    const std::u32string text = python::decode(case_sensitive_ ? line : python::lower(line));
    return symbols.spell(python::split(text));
  }

  bool case_sensitive_;
};

}  // namespace

std::unique_ptr<Metric> make_ter(const MetricOptions& options) {
  return std::make_unique<Ter>(options.ter_case_sensitive);
}

}  // namespace regard
