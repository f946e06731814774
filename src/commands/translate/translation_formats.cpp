#include "commands/translate/translation_formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/terminal_heat_map.h"

namespace regard {

std::string as_moses(int64_t id, const Result& translation) {
  std::string lines;
  for (const Hypothesis& output : translation.hypotheses) {
    lines += fmt::format("{} ||| {} ||| F0= {:.6f} ||| {:.6f}{}\n", id, output.text,
                         output.log_probability, output.score,
                         output.alignment ? " ||| " + to_pharaoh(*output.alignment) : "");
  }
  return lines;
}

std::string as_heat_map(const Result& translation) {
  constexpr size_t kWidest = 500;  // tokens
  const Hypothesis& best = translation.hypotheses.front();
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
