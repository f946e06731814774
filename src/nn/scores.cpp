// The scores of Luong et al. (2015), section 3.1. h_t is the decoder's state and hs_s the source's.
#include "nn/scores.h"

#include <optional>

namespace regard {
namespace {

// h_t . hs_s
class Dot final : public Score {
  Comparison comparison() const override { return Comparison::dot; }
};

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

// (W_a h_t)[s], eq. 8
class Location final : public Score {
 public:
  Location(const Scope& scope, const ScoreShape& shape)
      : W_a(scope / "query", shape.query_size, shape.slots, Bias::no, Role::score_matrix) {}

  Var keys(Context& /*cx*/, Var /*source_states*/) const override { return {}; }
  Var query(Context& cx, Var h) const override { return W_a(cx, h); }
  Comparison comparison() const override { return Comparison::slots; }

 private:
  Linear W_a;
};

}  // namespace

std::unique_ptr<Score> make_score(const Scope& scope, const ScoreShape& shape) {
  switch (shape.kind) {
    case ScoreKind::dot:
      return std::make_unique<Dot>();
    case ScoreKind::general:
      return std::make_unique<General>(scope, shape);
    case ScoreKind::concat:
      return std::make_unique<Concat>(scope, shape);
    case ScoreKind::location:
      return std::make_unique<Location>(scope, shape);
  }
  return nullptr;
}

}  // namespace regard
