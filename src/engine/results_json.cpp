#include "engine/results_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/unicode.h"

namespace regard {
namespace {

// Further digits would be noise, and would treble the size of the attention.
double six_places(double value) { return std::round(value * 1e6) / 1e6; }

// Each row is filled out with zeros to at least `width`.
void add_attention(Json& object, const std::string& key, std::span<const AttentionRow> rows,
                   size_t width, bool with_starts) {
  std::vector<std::vector<double>> weights;
  std::vector<int> starts;
  for (const AttentionRow& row : rows) {
    const int start = with_starts ? 0 : row.start;
    weights.emplace_back(std::max(width, start + row.weights.size()));
    std::ranges::transform(row.weights, weights.back().begin() + start, six_places);
    starts.push_back(row.start);
  }
  object[key] = weights;
  if (with_starts) object[key + "_start"] = starts;
}

Json as_json(const Hypothesis& output, size_t source_tokens, AttentionExtent extent) {
  Json hypothesis{{"text", output.text},
                  {"score", six_places(output.score)},
                  {"log_probability", six_places(output.log_probability)},
                  {"tokens", output.tokens},
                  {"confidence", six_places(output.confidence)}};
  if (output.origin == OutputOrigin::memory) hypothesis["origin"] = "memory";
  if (output.alignment) hypothesis["alignment"] = to_pharaoh(*output.alignment);
  if (extent == AttentionExtent::none) return hypothesis;
  const auto rows = std::span(output.attention).first(output.tokens.size());
  const bool windowed = extent == AttentionExtent::window;
  add_attention(hypothesis, "attention", rows, windowed ? 0 : source_tokens, windowed);
  for (const AttentionRow& row : rows) {
    if (!row.place) break;
    hypothesis["attention_position"].push_back(
        six_places(*row.place * static_cast<double>(source_tokens)));
  }
  return hypothesis;
}

}  // namespace

Json as_json(const Result& result) {
  Json line{{"source", to_valid_utf8(result.source)}};  // a picture's name may be any bytes
  const AttentionExtent extent = result.attention_extent;
  if (extent != AttentionExtent::none) line["source_tokens"] = result.source_tokens;
  for (const Hypothesis& output : result.hypotheses) {
    line["hypotheses"].push_back(as_json(output, result.source_tokens.size(), extent));
  }
  line["checks"] = result.checks;
  if (!result.hypotheses.empty() && result.hypotheses[0].origin == OutputOrigin::memory)
    line["origin"] = "memory";
  return line;
}

Json as_json(const Alignment& alignment) {
  Json line{{"alignment", to_pharaoh(alignment.links)}};
  add_attention(line, "attention", alignment.attention, 0, true);
  if (alignment.reverse_attention) {
    add_attention(line, "reverse_attention", *alignment.reverse_attention, 0, true);
  }
  return line;
}

std::string to_json(const Result& result) { return as_json(result).dump(); }

std::string to_json(const Alignment& alignment) { return as_json(alignment).dump(); }

}  // namespace regard
