// Luong et al. (2015), section 3.1.
#include <optional>

#include "nn/scores.h"

namespace regard {
namespace {

// v_a . tanh(W_a h_t + U_a hs_s). This is Bahdanau et al.'s alignment model (appendix A.1.2), and
// Luong et al.'s v_a . tanh(W_a [h_t; hs_s]) with the matrix cut in two.
class Concat final : public Score {
 public:
  Concat(const Scope& scope, const ScoreShape& shape)
      : W_a(scope / "query", shape.query_size, shape.hidden_size, Bias::no, Role::score_matrix),
        v_a(&(scope / "vector").weight(Role::score_vector, 1, shape.hidden_size)) {
    if (shape.concat_form == ConcatForm::full) {
      U_a.emplace(scope / "key", shape.source_size, shape.hidden_size, Bias::no,
                  Role::score_matrix);
    }
  }

  Var keys(Context& cx, Var source_states) const override {
    return U_a ? (*U_a)(cx, source_states) : source_states;
  }
  Var query(Context& cx, Var h) const override { return W_a(cx, h); }
  Comparison comparison() const override { return Comparison::additive; }
  const Weight* vector() const override { return v_a; }

 private:
  Linear W_a;
  std::optional<Linear> U_a;
  const Weight* v_a;
};

}  // namespace

std::unique_ptr<Score> concat_score(const Scope& scope, const ScoreShape& shape) {
  return std::make_unique<Concat>(scope, shape);
}

}  // namespace regard
