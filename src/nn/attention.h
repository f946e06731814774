#pragma once

#include <memory>
#include <optional>

#include "nn/scores.h"
#include "nn/sequences.h"
#include "ops/attend.h"

namespace regard {

// Any score in any window.
class Attention {
 public:
  Attention(const Scope& scope, const ScoreShape& score, const Window& window);

  Var keys(Context& cx, Var source_states) const { return score_->keys(cx, source_states); }

  // Row r of h attends to sentence sentences[r], for the target token at `position`.
  Attended operator()(Context& cx, Var h, const Memory& source, Tensor sentences,
                      int position) const;

 private:
  struct Predictor {
    Linear W_p, v_p;
  };

  std::unique_ptr<Score> score_;
  Window window_;
  std::optional<Predictor> predictor_;
};

}  // namespace regard
