#include "engine/attention_figure.h"

#include "align/alignment.h"

namespace regard {

AttentionFigure::AttentionFigure(const Translation& translation, const Translator& translator)
    : rows(translation.hypotheses.front().attention),
      has_windows(translation.attention_extent == AttentionExtent::window),
      grid_columns(translation.grid_columns) {
  const ModelFile& model = translator.attending_model();
  alignment_offset = offset_for(*model.network, translator.settings().alignment_offset);
  if (rows.empty()) return;
  source = show_tokens(*model.source, translation.source_tokens, translation.text_tokens);
  std::vector<std::string> pieces = translation.hypotheses.front().tokens;
  pieces.emplace_back(kEosPiece);
  target = show_tokens(*model.target, pieces, pieces.size() - 1);
}

std::optional<double> AttentionFigure::predicted_position(size_t row) const {
  const std::optional<double>& place = rows[row].place;
  return place ? std::optional(*place * static_cast<double>(source.size())) : std::nullopt;
}

}  // namespace regard
