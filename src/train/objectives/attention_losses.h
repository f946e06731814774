#pragma once

#include "models/teacher_forcing.h"
#include "settings/setting_list.h"

namespace regard {

// The weights of Xu et al.'s (2015) losses on the attention itself, for one caption.
struct AttentionLosses {
  double doubly_stochastic = 0;  // lambda of eq. 14
  // For hard attention, lambda_r and lambda_e of section 4.1.
  double reward = 0.1;
  double entropy = 0.002;

  void declare(SettingList& list);
};

// Summed over a batch's captions.
struct AttentionTotals {
  double penalty = 0;  // the doubly stochastic one, with its weight
  double reward = 0;   // the mean log-probability of a token; 0 unless attention is hard
};

// Each of these starts the gradient of `scale` times its loss. Call them before backward().

// Draws local-p's window to the diagonal: as far through the source as a token is through its
// target.
void add_window_guide(Context& cx, const TeacherForcing& batch, double scale);

// Draws the attention to the examples' links. The attention that shows a token's source is that of
// `offset` steps after the one which predicts it.
void add_guided_alignment(Context& cx, const TeacherForcing& batch,
                          std::span<const Example> examples, int offset, double scale);

// Xu et al.'s, which cannot be joined with guided alignment. `baseline` is what the reward is
// compared with.
AttentionTotals add_attention_losses(const TeacherForcing& batch, const AttentionLosses& weights,
                                     double baseline, double scale);

}  // namespace regard
