#include "train/objectives/attention_losses.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regard {
namespace {

// Relative to the guide of the attention itself. More aligns better, and translates worse.
constexpr double kForesightWeight = 3;

// One step's weights for all its rows, and the gradients of their logarithms.
struct StepWeights {
  explicit StepWeights(const AttentionWeights& step)
      : width(step.weights.cols),
        alpha(download<double>(step.weights)),
        dlog(alpha.size()),
        drawn(download<int>(step.drawn)) {}

  size_t width;
  std::vector<double> alpha, dlog;
  std::vector<int> drawn;  // none for soft attention
};

// lambda sum_i (1 - sum_t alpha_ti)^2
double penalize(std::span<StepWeights> steps, size_t row, int positions, double lambda) {
  double penalty = 0;
  for (size_t i = row * steps[0].width, end = i + positions; i < end; ++i) {
    double shortfall = 1;
    for (const StepWeights& t : steps) shortfall -= t.alpha[i];
    for (StepWeights& t : steps) t.dlog[i] -= 2 * lambda * shortfall * t.alpha[i];
    penalty += lambda * shortfall * shortfall;
  }
  return penalty;
}

// -lambda_r (R - b) sum_t log alpha_t[s_t] - lambda_e H, with no gradient through R.
void reinforce(std::span<StepWeights> steps, size_t row, double advantage,
               const AttentionLosses& weights) {
  for (StepWeights& t : steps) {
    if (t.drawn[row] >= 0) t.dlog[row * t.width + t.drawn[row]] -= weights.reward * advantage;
    for (size_t i = row * t.width; i < (row + 1) * t.width; ++i) {
      if (t.alpha[i] > 0) t.dlog[i] += weights.entropy * t.alpha[i] * (std::log(t.alpha[i]) + 1);
    }
  }
}

// `linked` has the positions for each row of each of `steps`. `attention` may have fewer of both.
void draw_attention(Context& cx, std::span<const AttentionWeights> attention,
                    std::span<const Step> steps, std::span<const std::vector<int32_t>> linked,
                    double scale) {
  size_t most = 0;
  for (const std::vector<int32_t>& positions : linked) most = std::max(most, positions.size());
  if (most == 0) return;
  std::vector<int32_t> table(linked.size() * most, -1);
  for (size_t row = 0; row < linked.size(); ++row)
    std::ranges::copy(linked[row], &table[row * most]);
  const Tensor positions = cx.indices(table, static_cast<int>(most));
  for (size_t t = 0; t < attention.size(); ++t) {
    const Tensor own = positions.slice_rows(steps[t].first_row, attention[t].weights.rows);
    guide_weights(cx, attention[t], own, scale);
  }
}

}  // namespace

void AttentionLosses::declare(SettingList& list) {
  list.add("doubly-stochastic", doubly_stochastic, {0, 1000},
           "Weight of the penalty on places that get more or less than 1 of attention in all");
  list.add("reward-weight", reward, {0, 1000}, "Of hard attention's sampled gradient");
  list.add("entropy-weight", entropy, {0, 1000}, "Of the reward for keeping hard attention spread");
}

void add_window_guide(Context& cx, const TeacherForcing& batch, double scale) {
  const std::span<const AttentionWeights> attention = batch.steps_of_attention();
  for (size_t t = 0; t < attention.size() && attention[t].u; ++t) {
    const Step& step = batch.steps()[t];
    std::vector<double> places(step.rows);
    for (size_t r = 0; r < places.size(); ++r)
      places[r] = (step.position + 0.5) / batch.length_in_row(r);
    guide_window(cx, attention[t], places, scale);
  }
}

void add_guided_alignment(Context& cx, const TeacherForcing& batch,
                          std::span<const Example> examples, int offset, double scale) {
  std::vector<std::vector<int32_t>> linked(batch.target_tokens());
  for (size_t r = 0; r < examples.size(); ++r) {
    const std::span<const int32_t> links = examples[batch.example_in_row(r)].links;
    for (size_t i = 0; i < links.size(); i += 2)
      linked[batch.steps()[links[i + 1] + offset].first_row + r].push_back(links[i]);
  }
  draw_attention(cx, batch.steps_of_attention(), batch.steps(), linked, scale);
  if (batch.steps_of_foresight().empty()) return;

  // A token with no link learns to favour no position, so a threshold can tell it from the others.
  for (size_t r = 0; r < examples.size(); ++r) {
    const Example& pair = examples[batch.example_in_row(r)];
    for (size_t t = 0; t < pair.target.size() && !pair.links.empty(); ++t) {
      std::vector<int32_t>& positions = linked[batch.steps()[t].first_row + r];
      if (!positions.empty()) continue;
      positions.resize(pair.source.size());
      std::iota(positions.begin(), positions.end(), 0);
    }
  }
  draw_attention(cx, batch.steps_of_foresight(), batch.steps(), linked, kForesightWeight * scale);
}

AttentionTotals add_attention_losses(const TeacherForcing& batch, const AttentionLosses& weights,
                                     double baseline, double scale) {
  const std::span<const AttentionWeights> attention = batch.steps_of_attention();
  const bool is_hard = !attention.empty() && attention.front().drawn;
  if (attention.empty() || (weights.doubly_stochastic == 0 && !is_hard)) return {};

  std::vector<StepWeights> steps(attention.begin(), attention.end());
  const std::vector<int> extents = download<int>(attention.front().extents);
  const std::vector<double> log_probabilities = batch.log_probabilities();
  AttentionTotals totals;
  for (size_t row = 0; row < log_probabilities.size(); ++row) {
    const auto own = std::span(steps).first(batch.length_in_row(row));
    totals.penalty += penalize(own, row, extents[2 * row + 1], weights.doubly_stochastic);
    if (!is_hard) continue;
    const double reward =
        log_probabilities[batch.example_in_row(row)] / static_cast<double>(own.size());
    reinforce(own, row, reward - baseline, weights);
    totals.reward += reward;
  }
  for (size_t t = 0; t < steps.size(); ++t) {
    for (double& gradient : steps[t].dlog) gradient *= scale;
    upload<double>(attention[t].dlog, steps[t].dlog);
  }
  return totals;
}

}  // namespace regard
