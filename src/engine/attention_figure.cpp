#include "engine/attention_figure.h"

namespace regard {

AttentionFigure::AttentionFigure(const Result& result, const ModelFile& model, int text_tokens,
                                 int offset)
    : rows(result.hypotheses.front().attention),
      has_windows(result.attention_extent == AttentionExtent::window),
      grid_columns(result.grid_columns),
      alignment_offset(offset) {
  if (rows.empty()) return;
  source = show_tokens(*model.source, result.source_tokens, text_tokens);
  std::vector<std::string> pieces = result.hypotheses.front().tokens;
  pieces.emplace_back(kEosPiece);
  target = show_tokens(*model.target, pieces, pieces.size() - 1);
}

std::optional<double> AttentionFigure::predicted_position(size_t row) const {
  const std::optional<double>& place = rows[row].place;
  return place ? std::optional(*place * static_cast<double>(source.size())) : std::nullopt;
}

}  // namespace regard
