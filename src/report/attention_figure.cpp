#include "report/attention_figure.h"

namespace regard {

AttentionFigure::AttentionFigure(const Translation& translation, const Translator& translator)
    : rows(translation.outputs.front().attention), has_windows(translator.has_windows()) {
  if (rows.empty()) return;
  const Model& model = translator.attending_model();
  source = show_tokens(*model.source, translation.source_tokens, translation.text_tokens);
  std::vector<std::string> pieces = translation.outputs.front().tokens;
  pieces.emplace_back(kEndPiece);
  target = show_tokens(*model.target, pieces, pieces.size() - 1);
}

std::optional<double> AttentionFigure::predicted_position(size_t row) const {
  const std::optional<double>& place = rows[row].place;
  return place ? std::optional(*place * static_cast<double>(source.size())) : std::nullopt;
}

}  // namespace regard
