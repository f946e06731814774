#include "nn/scores.h"

namespace regard {

std::unique_ptr<Score> make_score(const Scope& scope, const ScoreShape& shape) {
#define REGARD_MAKER(name) name##_score,
  constexpr ScoreMaker* kMakers[] = {REGARD_EACH_SCORE(REGARD_MAKER)};
#undef REGARD_MAKER
  return kMakers[static_cast<size_t>(shape.kind)](scope, shape);
}

}  // namespace regard
