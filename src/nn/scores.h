#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

#include "nn/layers.h"

// The values of --score. Each has a file in nn/scores that defines NAME_score, a ScoreMaker.
#define REGARD_EACH_SCORE(with) with(dot) with(general) with(concat) with(location)

namespace regard {

#define REGARD_KIND(name) name,
enum class ScoreKind { REGARD_EACH_SCORE(REGARD_KIND) };
#undef REGARD_KIND

#define REGARD_NAME(name) #name,
inline const std::initializer_list<std::string_view> kScoreNames{REGARD_EACH_SCORE(REGARD_NAME)};
#undef REGARD_NAME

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

// The scores write h_t for the decoder's state, and hs_s for the source's at position s.
//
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

using ScoreMaker = std::unique_ptr<Score>(const Scope& scope, const ScoreShape& shape);

#define REGARD_DECLARE(name) ScoreMaker name##_score;
REGARD_EACH_SCORE(REGARD_DECLARE)
#undef REGARD_DECLARE

std::unique_ptr<Score> make_score(const Scope& scope, const ScoreShape& shape);

}  // namespace regard
