// Luong et al. (2015), section 3.1.
#include "nn/scores.h"

namespace regard {
namespace {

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

std::unique_ptr<Score> location_score(const Scope& scope, const ScoreShape& shape) {
  return std::make_unique<Location>(scope, shape);
}

}  // namespace regard
