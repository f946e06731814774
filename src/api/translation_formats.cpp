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

// Each row is filled out with zeros to at least `width`.
void add_attention(Json& object, const std::string& key, std::span<const AttentionRow> rows,
                   size_t width, bool with_starts) {
  std::vector<std::vector<double>> weights;
  std::vector<int> starts;
  for (const AttentionRow& row : rows) {
    std::ranges::transform(
        row.weights, weights.emplace_back(std::max(width, row.weights.size())).begin(), six_places);
    starts.push_back(row.start);
  }
  object[key] = weights;
  if (with_starts) object[key + "_start"] = starts;
}

Json as_json(const Output& output, size_t source_tokens, AttentionForm form, bool with_links) {
  Json hypothesis{{"text", output.text},
                  {"score", six_places(output.score)},
                  {"log_probability", six_places(output.log_probability)},
                  {"tokens", output.tokens}};
  if (with_links) hypothesis["alignment"] = to_pharaoh(output.links);
  if (form == AttentionForm::none) return hypothesis;
  const auto rows = std::span(output.attention).first(output.tokens.size());
  const bool windowed = form == AttentionForm::windowed;
  add_attention(hypothesis, "attention", rows, windowed ? 0 : source_tokens, windowed);
  for (const AttentionRow& row : rows) {
    if (!row.place) break;
    hypothesis["attention_position"].push_back(
        six_places(*row.place * static_cast<double>(source_tokens)));
  }
  return hypothesis;
}

}  // namespace

std::string as_moses(int64_t id, const Translation& translation, bool with_links) {
  std::string lines;
  for (const Output& output : translation.outputs) {
    lines += fmt::format("{} ||| {} ||| F0= {:.6f} ||| {:.6f}{}\n", id, output.text,
                         output.log_probability, output.score,
                         with_links ? " ||| " + to_pharaoh(output.links) : "");
  }
  return lines;
}

std::string as_jsonl(const std::string& source, const Translation& translation, AttentionForm form,
                     bool with_links) {
  Json line{{"source", source}};
  if (form != AttentionForm::none) line["source_tokens"] = translation.source_tokens;
  for (const Output& output : translation.outputs) {
    line["hypotheses"].push_back(
        as_json(output, translation.source_tokens.size(), form, with_links));
  }
  return line.dump() + '\n';
}

std::string as_jsonl(const Links& links, const UnitAttention& forward,
                     const UnitAttention* backward) {
  Json line{{"alignment", to_pharaoh(links)}};
  add_attention(line, "attention", forward, 0, true);
  if (backward != nullptr) add_attention(line, "reverse_attention", *backward, 0, true);
  return line.dump() + '\n';
}

std::string as_heat_map(const Translation& translation) {
  constexpr size_t kWidest = 500;  // tokens
  const Output& best = translation.outputs.front();
  if (best.tokens.empty()) return "";
  if (translation.source_tokens.size() > kWidest) {
    return "(too wide for a terminal; draw it with --attention-svg FILE)\n\n";
  }
  std::vector<std::vector<float>> rows(best.tokens.size());
  for (size_t t = 0; t < rows.size(); ++t) {
    rows[t].resize(translation.source_tokens.size());
    std::ranges::copy(best.attention[t].weights, rows[t].begin() + best.attention[t].start);
  }
  return draw_attention(translation.source_tokens, best.tokens, rows) + '\n';
}

}  // namespace regard
