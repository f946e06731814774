// Luong et al. (2015), section 3.1.
#include "nn/scores.h"

namespace regard {
namespace {

// h_t . hs_s
class Dot final : public Score {
  Comparison comparison() const override { return Comparison::dot; }
};

}  // namespace

std::unique_ptr<Score> dot_score(const Scope& /*scope*/, const ScoreShape& /*shape*/) {
  return std::make_unique<Dot>();
}

}  // namespace regard
