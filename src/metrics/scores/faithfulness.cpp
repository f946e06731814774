#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "faithful/faults.h"
#include "metrics/scores/scores.h"

namespace regard {
namespace {

class SourceMetric : public Metric {
  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|unit:lines", reference_count - 1);
  }
  bool reads_source() const override { return true; }
};

// Of the lines whose source has spans that a reference keeps, the share whose output has each of
// them as often as the source.
class Kept final : public SourceMetric {
  static constexpr std::array kGroups{"lines", "with_numbers", "with_placeholders_or_tags",
                                      "with_others"};

  static size_t group_of(const Span& span) {
    using enum SpanShape;
    return span.shape == number                                                       ? 1
           : span.shape == address || span.shape == emoji || span.shape == identifier ? 3
                                                                                      : 2;
  }

  std::string name() const override { return "Kept"; }

  // For each group: whether all were kept, and whether there are any.
  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> texts) const override {
    Statistics counts(2 * kGroups.size());
    const std::vector<Span> spans = finder_.find(texts.front());
    std::vector<Span> wanted;
    for (const std::string& reference : texts.subspan(1)) {
      const std::vector<int> matches = match_spans(spans, finder_.find(reference));
      std::vector<Span> kept;
      for (size_t i = 0; i < spans.size(); ++i) {
        if (matches[i] >= 0) kept.push_back(spans[i]);
      }
      if (kept.size() > wanted.size()) wanted = std::move(kept);
    }
    if (wanted.empty()) return counts;

    const std::vector<Span> found = finder_.find(hypothesis);
    const std::vector<int> matches = match_spans(wanted, found),
                           origins = match_spans(found, spans);
    std::vector<Span> spare;
    for (size_t i = 0; i < found.size(); ++i) {
      if (origins[i] < 0) spare.push_back(found[i]);
    }
    const std::vector<int> doubles = match_spans(wanted, spare);
    const std::vector<int> partners = pair_tags(wanted);
    int last_positional = -1;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const bool is_crossed =
          (partners[i] > static_cast<int>(i) && matches[partners[i]] < matches[i]) ||
          (wanted[i].is_positional() && matches[i] < std::exchange(last_positional, matches[i]));
      for (const size_t group : {size_t{0}, group_of(wanted[i])}) {
        const bool was_whole = counts[2 * group] == counts[2 * group + 1];
        counts[2 * group] = was_whole && matches[i] >= 0 && doubles[i] < 0 && !is_crossed ? 1 : 0;
        counts[2 * group + 1] = 1;
      }
    }
    return counts;
  }

  double score(std::span<const double> sums) const override {
    return sums[1] > 0 ? 100 * sums[0] / sums[1] : 100;
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    std::vector<MetricDetail> all;
    all.reserve(kGroups.size());
    for (size_t group = 0; group < kGroups.size(); ++group)
      all.push_back({kGroups.at(group), {sums[2 * group], sums[2 * group + 1]}});
    return all;
  }

  SpanFinder finder_;
};

// The share of lines that repeat themselves, where neither the source nor a reference does.
class Looped final : public SourceMetric {
  std::string name() const override { return "Looped"; }
  bool higher_is_better() const override { return false; }

  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> texts) const override {
    const auto repeats = [](std::string_view text) { return !find_repeats(text).empty(); };
    return {repeats(hypothesis) && std::ranges::none_of(texts, repeats) ? 1.0 : 0.0, 1};
  }

  double score(std::span<const double> sums) const override {
    return sums[1] > 0 ? 100 * sums[0] / sums[1] : 0;
  }

  std::vector<MetricDetail> details(std::span<const double> sums) const override {
    return {{"lines", {sums[0], sums[1]}}};
  }
};

}  // namespace

std::unique_ptr<Metric> make_kept(const MetricOptions& /*options*/) {
  return std::make_unique<Kept>();
}

std::unique_ptr<Metric> make_looped(const MetricOptions& /*options*/) {
  return std::make_unique<Looped>();
}

}  // namespace regard
