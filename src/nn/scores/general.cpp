// Luong et al. (2015), section 3.1.
#include "nn/scores.h"

namespace regard {
namespace {

// h_t . (W_a hs_s)
class General final : public Score {
 public:
  General(const Scope& scope, const ScoreShape& shape)
      : W_a(scope / "key", shape.source_size, shape.query_size, Bias::no, Role::score_matrix) {}

  Var keys(Context& cx, Var source_states) const override { return W_a(cx, source_states); }
  Comparison comparison() const override { return Comparison::dot; }

 private:
  Linear W_a;
};

}  // namespace

std::unique_ptr<Score> general_score(const Scope& scope, const ScoreShape& shape) {
  return std::make_unique<General>(scope, shape);
}

}  // namespace regard
