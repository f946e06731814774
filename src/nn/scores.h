#pragma once

#include <memory>

#include "nn/layers.h"

namespace regard {

enum class ScoreKind { dot, general, concat, location };

// Whether concat has a matrix on the source state too. The authors' own experiments had none.
enum class ConcatForm { full, identity };

struct ScoreShape {
  ScoreKind kind = ScoreKind::general;
  ConcatForm concat_form = ConcatForm::full;
  int query_size = 0;
  int source_size = 0;
  int hidden_size = 0;  // of concat
  int slots = 0;        // of location
};

// A score in three parts: what depends on the source alone and is computed once, what depends on
// the decoder's state alone, and the comparison of the two that the attention kernel makes.
class Score {
 public:
  virtual ~Score() = default;

  virtual Var keys(Context& /*cx*/, Var source_states) const { return source_states; }
  virtual Var query(Context& /*cx*/, Var h) const { return h; }
  virtual Comparison comparison() const = 0;
  virtual const Weight* vector() const { return nullptr; }
};

std::unique_ptr<Score> make_score(const Scope& scope, const ScoreShape& shape);

}  // namespace regard
