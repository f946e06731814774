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

// Starts the gradients of `scale` times these losses. Call it before backward(), in the place of
// guide_attention(). `baseline` is what the reward is compared with.
AttentionTotals add_attention_losses(const TeacherForcing& batch, const AttentionLosses& weights,
                                     double baseline, double scale);

}  // namespace regard
