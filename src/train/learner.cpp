#include "train/learner.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/teacher_forcing.h"
#include "train/schedule.h"

namespace regard {
namespace {

Tally tally_of(std::span<const Example> batch) {
  Tally tally{.pairs = static_cast<double>(batch.size())};
  for (const Example& example : batch) {
    tally.source_tokens += static_cast<double>(example.source.size());
    tally.target_tokens += static_cast<double>(example.target.size() + 1);
  }
  return tally;
}

// A processor takes the longest batches in parts, so that they do not set the peak of memory. Parts
// stay large enough for their products to be fast, unless the pairs are whole documents.
size_t parts_for_memory(double tokens, size_t pairs, const NetworkSettings& network) {
  constexpr double kMostStates = 1e6;  // tokens times units, at about 100 bytes each
  constexpr size_t kFewestPairs = 20;
  const double states = tokens * network.hidden_size * network.layers;
  const auto parts_of = [&](double most) { return static_cast<size_t>(std::ceil(states / most)); };
  return std::max(std::min(parts_of(kMostStates), pairs / kFewestPairs),
                  parts_of(10 * kMostStates));
}

}  // namespace

Learner::Learner(Backend& backend, const ModelData& model, const TrainingPlan& plan,
                 RunState& state, double usual_batch_size, bool has_links)
    : model_(&model),
      plan_(&plan),
      state_(&state),
      usual_batch_size_(usual_batch_size),
      has_links_(has_links),
      context_(backend) {
  const int sample = plan.recipe.sampled_softmax;
  if (sample > 0 && sample < model.target->size()) sampled_.emplace();
}

Learner::Lesson Learner::learn(std::span<const Example> batch) {
  const Recipe& recipe = plan_->recipe;
  const Ranks& ranks = *plan_->ranks;
  if (sampled_) {
    sampled_->draw(batch, model_->target->size(), recipe.sampled_softmax,
                   Random(recipe.seed).at("sample").at(state_->step));
  }
  std::vector<Example> own;
  for (size_t i = ranks.rank(); i < batch.size(); i += ranks.size()) own.push_back(batch[i]);

  Lesson lesson{tally_of(batch)};
  Tally& tally = lesson.tally;
  const size_t passes = count_passes(tally, own.size());
  for (size_t part = 0; part < passes; ++part) {
    const size_t first = part * own.size() / passes;
    const size_t end = (part + 1) * own.size() / passes;
    lesson.losses.push_back(pass(std::span(own).subspan(first, end - first), tally));
  }

  ranks.share_gradients(model_->network->weights().gradients(), plan_->bf16_gradients);
  std::array totals{tally.penalty, tally.reward};
  ranks.sum(totals);
  tally.penalty = totals[0];
  tally.reward = totals[1];
  state_->baseline = 0.9 * state_->baseline + 0.1 * tally.reward / tally.pairs;  // Xu et al., 4.1
  return lesson;
}

size_t Learner::count_passes(const Tally& batch, size_t own_pairs) const {
  const double tokens = (batch.source_tokens + batch.target_tokens) / plan_->ranks->size();
  const size_t wanted =
      context_.backend().device ? 1 : parts_for_memory(tokens, own_pairs, model_->settings);
  return std::min(std::max<size_t>(wanted, plan_->recipe.accumulate), own_pairs);
}

// Forward and back. Returns each token's loss.
Download<double> Learner::pass(std::span<const Example> examples, Tally& tally) {
  const Recipe& recipe = plan_->recipe;
  // The loss is the mean over pairs, not tokens. The papers' rates and clipping assume it. Where
  // batches differ in their pairs by design, each pair still counts alike.
  const double share = 1 / (recipe.batch_tokens > 0 ? usual_batch_size_ : tally.pairs);
  context_.begin_training(Random(recipe.seed).at("dropout").at(state_->step));
  const TeacherForcing batch(context_, *model_->network, examples, {recipe.label_smoothing, share},
                             sampled_ ? &*sampled_ : nullptr);
  if (const double weight = guide_weight(recipe, state_->step); weight > 0) {
    batch.guide_windows(context_, weight * share);
  }
  if (has_links_) {
    batch.guide_attention(context_, examples, model_->network->alignment_offset(),
                          recipe.guided_alignment_weight * share);
  }
  const AttentionTotals totals =
      add_attention_losses(batch, recipe.attention_losses, state_->baseline, share);
  tally.penalty += totals.penalty;
  tally.reward += totals.reward;
  context_.backward();
  return batch.token_losses();
}

}  // namespace regard
