#include "metrics/evaluation/metric_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>

namespace regard {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

std::string to_text(const Estimate& estimate) {
  std::string text = fmt::format("{:.4f}", estimate.score);
  if (const auto& interval = estimate.interval) {
    text += fmt::format(" [{:.4f}, {:.4f}]", interval->low, interval->high);
  }
  return text;
}

std::string to_text(std::span<const MetricDetail> details) {
  std::string text;
  for (const MetricDetail& detail : details) {
    if (!text.empty()) text += ", ";
    text += detail.name;
    for (size_t i = 0; i < detail.values.size(); ++i) {
      text += fmt::format("{}{:.{}f}", i == 0 ? ' ' : '/', detail.values[i], detail.decimals);
    }
  }
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string right_aligned(std::span<const Row> rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string length_table(const MetricResult& result) {
  std::vector<Row> rows{{"source words", "sentences", result.name}};
  if (result.overall.comparison) rows[0].insert(rows[0].end(), {"baseline", "difference", "p"});
  for (const BucketResult& bucket : result.by_length) {
    Row& row = rows.emplace_back(Row{fmt::format("{}-{}", bucket.min_words, bucket.max_words),
                                     fmt::to_string(bucket.sentences),
                                     to_text(bucket.measurement.output)});
    if (const auto& comparison = bucket.measurement.comparison) {
      row.push_back(to_text(comparison->baseline));
      row.push_back(fmt::format("{:+.4f}", comparison->difference));
      row.push_back(fmt::format("{:.4f}", comparison->p_value));
    }
  }
  return right_aligned(rows);
}

void add_fields(Json& object, const Estimate& estimate) {
  object["score"] = estimate.score;
  if (const auto& interval = estimate.interval) {
    object["confidence"] = {{"low", interval->low}, {"high", interval->high}};
  }
}

void add_fields(Json& object, const Measurement& measurement) {
  add_fields(object, measurement.output);
  if (const auto& comparison = measurement.comparison) {
    Json baseline;
    add_fields(baseline, comparison->baseline);
    object["comparison"] = {{"baseline", baseline},
                            {"difference", comparison->difference},
                            {"p_value", comparison->p_value}};
  }
}

Json to_json(const MetricDetail& detail) {
  Json values = Json::array();
  for (const double value : detail.values) {
    values.push_back(detail.decimals == 0 ? Json(static_cast<int64_t>(value)) : Json(value));
  }
  return values.size() == 1 ? values.front() : values;
}

Json to_json(const MetricResult& result) {
  Json object = {{"name", result.name},
                 {"score", result.overall.output.score},
                 {"signature", result.signature}};
  for (const MetricDetail& detail : result.details)
    object["details"][detail.name] = to_json(detail);
  add_fields(object, result.overall);
  for (const BucketResult& bucket : result.by_length) {
    Json entry = {{"min_words", bucket.min_words},
                  {"max_words", bucket.max_words},
                  {"sentences", bucket.sentences}};
    add_fields(entry, bucket.measurement);
    object["by_length"].push_back(entry);
  }
  return object;
}

}  // namespace

std::string results_as_text(std::span<const MetricResult> results) {
  std::string text;
  for (const MetricResult& result : results) {
    text += fmt::format("{} = {}\n", result.name, to_text(result.overall.output));
    if (!result.details.empty()) text += fmt::format("  {}\n", to_text(result.details));
    if (const auto& comparison = result.overall.comparison) {
      text +=
          fmt::format("  baseline {}, difference {:+.4f}, p = {:.4f}\n",
                      to_text(comparison->baseline), comparison->difference, comparison->p_value);
    }
    text += fmt::format("  {}\n", result.signature);
    if (!result.by_length.empty()) text += length_table(result);
  }
  return text;
}

std::string result_as_json(const MetricResult& result) { return to_json(result).dump(); }

std::string results_as_json(std::span<const MetricResult> results) {
  Json list = Json::array();
  for (const MetricResult& result : results) list.push_back(to_json(result));
  return list.dump(2) + '\n';
}

}  // namespace regard
