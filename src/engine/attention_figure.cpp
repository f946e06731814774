#include "engine/attention_figure.h"

#include "tokenize/subwords.h"

namespace regard {
namespace {

// Gives each token's new position.
std::vector<int> join_blanks(std::vector<std::string>& tokens) {
  std::vector<std::string> joined;
  std::vector<int> places;
  for (const std::string& token : tokens) {
    const bool is_open =
        !joined.empty() && (joined.back().empty() || joined.back() == kSpaceSymbol);
    if (joined.empty() || (!token.empty() && (!is_open || token == kEosPiece)))
      joined.emplace_back();
    joined.back() += token;
    places.push_back(static_cast<int>(joined.size()) - 1);
  }
  tokens = std::move(joined);
  return places;
}

}  // namespace

Result without_blank_tokens(const Result& result) {
  Result joined{.hypotheses = {result.hypotheses.front()}, .source_tokens = result.source_tokens};
  Hypothesis& best = joined.hypotheses.front();
  const std::vector<int> columns = join_blanks(joined.source_tokens);
  std::vector<int> rows = join_blanks(best.tokens);
  rows.push_back(static_cast<int>(best.tokens.size()));  // EOS's
  best.attention.assign(best.tokens.size() + 1, {});
  const Hypothesis& given = result.hypotheses.front();
  for (size_t t = 0; t < given.attention.size(); ++t) {
    const AttentionRow& from = given.attention[t];
    AttentionRow& to = best.attention[rows[t]];
    // A row is that of the token which says something.
    if (from.weights.empty() || (!to.weights.empty() && given.tokens[t].empty())) continue;
    to = {columns[from.start]};
    to.weights.resize(columns[from.start + from.weights.size() - 1] - to.start + 1);
    for (size_t s = 0; s < from.weights.size(); ++s)
      to.weights[columns[from.start + s] - to.start] += from.weights[s];
  }
  return joined;
}

AttentionFigure::AttentionFigure(const Result& result, const ModelFile& model, int text_tokens,
                                 int offset)
    : rows(result.hypotheses.front().attention),
      has_windows(result.attention_extent == AttentionExtent::window),
      grid_columns(result.grid_columns),
      alignment_offset(offset) {
  if (rows.empty()) return;
  joins_blanks = model.masker && !has_windows;
  const Result joined = joins_blanks ? without_blank_tokens(result) : Result();
  const Result& shown = joins_blanks ? joined : result;
  if (joins_blanks) rows = joined.hypotheses.front().attention;
  const auto fewer = std::ssize(result.source_tokens) - std::ssize(shown.source_tokens);
  source = show_tokens(*model.source, shown.source_tokens, text_tokens - fewer);
  std::vector<std::string> pieces = shown.hypotheses.front().tokens;
  pieces.emplace_back(kEosPiece);
  target = show_tokens(*model.target, pieces, pieces.size() - 1);
}

std::optional<double> AttentionFigure::predicted_position(size_t row) const {
  const std::optional<double>& place = rows[row].place;
  return place ? std::optional(*place * static_cast<double>(source.size())) : std::nullopt;
}

}  // namespace regard
