#include "train/run_state.h"

#include <algorithm>

namespace regard {

void RunState::declare(SettingList& list) {
  constexpr Range<int> kCount{0, std::numeric_limits<int>::max()};
  constexpr Range<double> kReal{-kHuge, kHuge};
  list.add("step", step, kCount, "");
  list.add("seconds", seconds, kReal, "");
  list.add("data", data, "", "");
  list.add("log-bytes", log_bytes, {0, 0x1p53}, "");
  list.add("kept-step", kept_step, kCount, "");
  list.add("kept-score", kept_score, kReal, "");
  list.add("kept-loss", kept_loss, kReal, "");
  list.add("best-score", best_score, kReal, "");
  list.add("best-loss", best_loss, kReal, "");
  list.add("stalls", stalls, kCount, "");
  list.add("plateaus", plateaus, kCount, "");
}

bool RunState::keep_if_best(const Validation& validation) {
  if (validation.score < kept_score ||
      (validation.score == kept_score && validation.loss >= kept_loss)) {
    return false;
  }
  kept_step = step;
  kept_score = validation.score;
  kept_loss = validation.loss;
  return true;
}

void RunState::count_stall(const Validation& validation) {
  const bool stalled = validation.score <= best_score && validation.loss >= best_loss;
  stalls = stalled ? stalls + 1 : 0;
  plateaus += stalled ? 1 : 0;
  best_score = std::max(best_score, validation.score);
  best_loss = std::min(best_loss, validation.loss);
}

}  // namespace regard
