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
  // The weights alone, in a global window, which spares the sums of a context.
  AttentionWeights weights(Context& cx, Var h, Memory source, Tensor sentences) const;

 private:
  struct Predictor {
    Linear W_p, v_p;
  };

  std::unique_ptr<Score> score_;
  Window window_;
  std::optional<Predictor> predictor_;
};

// What hard attention takes from its weights outside training.
enum class HardAttentionMode { expectation, argmax, sample };

// Xu et al. (2015), section 4.1: the annotation at one position, in the place of their weighted
// sum. In training the position is drawn, but for a share of the sequences, which keep the sum at
// every step. The positions are left in `attended`, and no gradient passes through them.
Var sample_hard_attention(Context& cx, Attended& attended, const Memory& source, Tensor sentences,
                          const StepSeeds& seeds, HardAttentionMode look, double soft_share);

}  // namespace regard
