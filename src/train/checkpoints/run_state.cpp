#include "train/checkpoints/run_state.h"

#include <algorithm>

namespace regard {

void RunState::declare(SettingList& list) {
  constexpr Range<int> kCount{0, 2'000'000'000};  // which leaves room to count on
  constexpr Range<double> kSeconds{0, 1e10};
  constexpr Range<double> kReal{-kHuge, kHuge};
  list.add("step", step, kCount, "");
  list.add("finished", finished, "");
  list.add("seconds", seconds, kSeconds, "");
  list.add("data", data, "", "");
  list.add("log-bytes", log_bytes, {0, 0x1p53}, "");
  list.add("baseline", baseline, kReal, "");
  list.add("step-plan", step_plan, "", "");
  list.add("planned-seconds", planned_seconds, kSeconds, "");
  list.add("validation-seconds", validation_seconds, kSeconds, "");
  const auto add_kept = [&](const std::string& prefix, Kept& which) {
    list.add(prefix + "-step", which.step, kCount, "");
    list.add(prefix + "-score", which.score, kReal, "");
    list.add(prefix + "-loss", which.loss, kReal, "");
  };
  add_kept("kept", kept);
  add_kept("scheduled", kept_on_schedule);
  list.add("best-score", best_score, kReal, "");
  list.add("best-loss", best_loss, kReal, "");
  list.add("stalls", stalls, kCount, "");
  list.add("plateaus", plateaus, kCount, "");
}

bool RunState::record(const Validation& validation, bool scheduled, Keep keep) {
  const bool best = keep == Keep::last || validation.signed_score() > kept.score ||
                    (validation.signed_score() == kept.score && validation.loss < kept.loss);
  if (best) kept = {step, validation.signed_score(), validation.loss};
  if (!scheduled) return best;

  kept_on_schedule = kept;
  // A score is noisy, and a loss can rise while the score still improves. So a validation has
  // stalled only if neither is the best yet.
  const bool stalled = validation.signed_score() <= best_score && validation.loss >= best_loss;
  stalls = stalled ? stalls + 1 : 0;
  plateaus += stalled ? 1 : 0;
  best_score = std::max(best_score, validation.signed_score());
  best_loss = std::min(best_loss, validation.loss);
  return best;
}

}  // namespace regard
