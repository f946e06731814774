#include "api/translation_formats.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "report/terminal_heat_map.h"

namespace regard {
namespace {

using Json = nlohmann::ordered_json;

// Further digits would be noise, and would treble the size of the attention.
double six_places(double value) { return std::round(value * 1e6) / 1e6; }

Json as_json(const Output& output, size_t source_tokens, AttentionForm form) {
  Json hypothesis{{"text", output.text},
                  {"score", six_places(output.score)},
                  {"log_probability", six_places(output.log_probability)},
                  {"tokens", output.tokens}};
  if (form == AttentionForm::none) return hypothesis;
  std::vector<std::vector<double>> rows;
  std::vector<int> starts;
  for (const auto& [start, weights] : output.attention) {
    std::vector<double>& row =
        rows.emplace_back(form == AttentionForm::whole ? source_tokens : weights.size());
    std::transform(weights.begin(), weights.end(), row.begin(), six_places);
    starts.push_back(start);
  }
  hypothesis["attention"] = rows;
  if (form == AttentionForm::windowed) hypothesis["attention_start"] = starts;
  return hypothesis;
}

}  // namespace

std::string as_moses(int64_t id, const Translation& translation) {
  std::string lines;
  for (const Output& output : translation.outputs) {
    lines += fmt::format("{} ||| {} ||| F0= {:.6f} ||| {:.6f}\n", id, output.text,
                         output.log_probability, output.score);
  }
  return lines;
}

std::string as_jsonl(const std::string& source, const Translation& translation,
                     AttentionForm form) {
  Json line{{"source", source}};
  if (form != AttentionForm::none) line["source_tokens"] = translation.source_tokens;
  for (const Output& output : translation.outputs) {
    line["hypotheses"].push_back(as_json(output, translation.source_tokens.size(), form));
  }
  return line.dump() + '\n';
}

std::string as_heat_map(const Translation& translation) {
  const Output& best = translation.outputs.front();
  if (best.tokens.empty()) return "";
  std::vector<std::vector<float>> rows;
  for (const auto& [start, weights] : best.attention) {
    std::vector<float>& row = rows.emplace_back(translation.source_tokens.size());
    std::copy(weights.begin(), weights.end(), row.begin() + start);
  }
  return draw_attention(translation.source_tokens, best.tokens, rows) + '\n';
}

}  // namespace regard
