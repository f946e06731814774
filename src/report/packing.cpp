#include "report/packing.h"

#include <algorithm>

namespace regard {
namespace {

using Packet = nlohmann::json;

// [first position, weight, weight, ...] in thousandths, without the zeros at either end.
Packet packed(const AttentionRow& row) {
  std::vector<int> weights(row.weights.size());
  std::ranges::transform(row.weights, weights.begin(), [](double weight) {
    return std::isfinite(weight) ? static_cast<int>(std::lround(1000 * weight)) : 0;
  });
  while (!weights.empty() && weights.back() == 0) weights.pop_back();
  const auto first = std::ranges::find_if(weights, [](int weight) { return weight > 0; });
  const auto start = static_cast<int>(row.start + (first - weights.begin()));
  weights.insert(weights.erase(weights.begin(), first), start);
  return weights;
}

// [text, label] for each token, or just the text if the label equals it but for a leading space.
Packet packed(std::span<const ShownToken> tokens) {
  Packet list = Packet::array();
  for (const auto& [text, label] : tokens) {
    list.push_back(text == label || text == ' ' + label ? Packet(text)
                                                        : Packet::array({text, label}));
  }
  return list;
}

Packet packed(const HeadMaps& heads) {
  Packet packet{{"source", packed(heads.source)}, {"target", packed(heads.target)}};
  for (const auto& [site, layer, head, rows] : heads.maps) {
    Packet& map =
        packet["maps"].emplace_back(Packet{{"site", site}, {"layer", layer}, {"head", head}});
    for (const AttentionRow& row : rows) map["rows"].push_back(packed(row));
  }
  return packet;
}

}  // namespace

nlohmann::json pack_output(const Report::Output& result) {
  Packet packet{{"text", result.text},
                {"logProbability", rounded(result.log_probability)},
                {"confidence", rounded(result.confidence, 1000)}};
  if (!result.checks.empty()) packet["checks"] = result.checks;
  if (!result.heads.maps.empty()) packet["heads"] = packed(result.heads);
  if (!result.figure || result.figure->rows.empty()) return packet;
  const AttentionFigure& figure = *result.figure;
  if (figure.grid_columns > 0) {
    packet["grid"] = {figure.source.size() / figure.grid_columns, figure.grid_columns};
  } else {
    packet["source"] = packed(figure.source);
  }
  packet["target"] = packed(figure.target);
  for (size_t t = 0; t < figure.rows.size(); ++t) {
    const AttentionRow& row = figure.rows[t];
    packet["rows"].push_back(packed(row));
    if (figure.has_windows) packet["windows"].push_back({row.start, row.weights.size()});
    if (const auto position = figure.predicted_position(t)) {
      packet["positions"].push_back(rounded(*position));
    }
  }
  return packet;
}

std::string pack_for_page(const Result& result) {
  const Hypothesis& best = result.hypotheses.front();
  const Report::Output shown{best.text, best.log_probability, result.figure, best.confidence,
                             result.checks};
  Packet packet{{"source", result.source},
                {"offset", result.figure ? result.figure->alignment_offset : 0},
                {"best", pack_output(shown)}};
  if (best.origin == OutputOrigin::memory) packet["best"]["isRemembered"] = true;
  for (const Hypothesis& output : result.hypotheses) {
    packet["outputs"].push_back({{"text", output.text}, {"score", rounded(output.score)}});
  }
  return packet.dump();
}

std::string as_script_text(std::string_view json) {
  std::string text;
  for (const char c : json)
    text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

}  // namespace regard
