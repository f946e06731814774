#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "align/alignment.h"
#include "model_file/model_file.h"

namespace regard {

// Finds where a model looks when it is made to write a given target.
class Aligner {
 public:
  struct Method {
    AlignmentOffset offset = AlignmentOffset::automatic;
    bool posterior = false;  // of the step that predicts a token, so with no offset
  };
  struct Pair {
    SourceTokens source;
    std::vector<Token> target;
    UnitMap source_units, target_units;
  };

  // The model must have attention.
  Aligner(Backend& backend, const ModelFile& model, Units units, Method method);

  // Reads at most `most_tokens` of the source.
  Pair read(const Input& source, std::string_view target, int most_tokens) const;
  // A pair with an empty side gets no rows.
  std::vector<UnitAttention> operator()(std::span<const Pair> pairs, int batch_size);

 private:
  // For each example, a row for each target token.
  std::vector<std::vector<AttentionRow>> rows_for(std::span<const Example> batch);

  const ModelFile* model_;
  Units units_;
  Method method_;
  Context context_;
};

}  // namespace regard
