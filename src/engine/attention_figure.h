#pragma once

#include <optional>
#include <vector>

#include "model_file/model_file.h"
#include "regard/results.h"
#include "tokenize/shown_tokens.h"

namespace regard {

// A stand-in has its space in a token of its own, and a term has empty ones after it. For a
// picture, this joins those to their neighbours, in the source and the best output. Weights are
// added up.
Result without_blank_tokens(const Result& result);

// What a picture of one translation's attention needs.
struct AttentionFigure {
  // `result` has its attention, from `model`. Of its source tokens, `text_tokens` come before any
  // tags.
  AttentionFigure(const Result& result, const ModelFile& model, int text_tokens, int offset);

  // Where a row's predicted window is centred, as a position in the source: p_t.
  std::optional<double> predicted_position(size_t row) const;

  std::vector<ShownToken> source;
  std::vector<ShownToken> target;  // the last is EOS
  std::vector<AttentionRow> rows;  // for each of those, from the step that predicted it
  bool has_windows = false;
  bool joins_blanks = false;  // as without_blank_tokens() does
  int grid_columns = 0;       // if the source is a picture
  int alignment_offset = 0;   // how many rows after a token's own its source is found
};

}  // namespace regard
