#include "metrics/scores/scores.h"

#include <algorithm>

#include "align/links.h"

namespace regard {
namespace {

class AlignmentError final : public Metric {
 public:
  std::string name() const override { return "AER"; }
  std::string signature(size_t /*reference_count*/) const override { return "nrefs:1"; }
  bool higher_is_better() const override { return false; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    const Links found = parse_links(hypothesis).all;
    const GradedLinks gold = parse_links(references.front());
    const auto found_in = [&](const Links& links) {
      return static_cast<double>(std::ranges::count_if(
          found, [&](Link link) { return std::ranges::binary_search(links, link); }));
    };
    return {static_cast<double>(found.size()), static_cast<double>(gold.sure.size()),
            found_in(gold.sure), found_in(gold.all)};
  }

  double score(std::span<const double> sums) const override {
    return 100 - percent(sums[kFoundSure] + sums[kFoundPossible], sums[kFound] + sums[kSure]);
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"precision", {percent(sums[kFoundPossible], sums[kFound])}, 1},
            {"recall", {percent(sums[kFoundSure], sums[kSure])}, 1},
            {"links", {sums[kFound]}}};
  }

 private:
  enum Sum : size_t { kFound, kSure, kFoundSure, kFoundPossible };

  // With no links to compare, the error is 0.
  static double percent(double right, double all) { return all > 0 ? 100 * right / all : 100; }
};

}  // namespace

std::unique_ptr<Metric> make_alignment_error(const MetricOptions& /*options*/) {
  return std::make_unique<AlignmentError>();
}

}  // namespace regard
