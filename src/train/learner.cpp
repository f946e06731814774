#include "train/learner.h"

#include <algorithm>
#include <cmath>

namespace regard {
namespace {

Stats stats_of(std::span<const Example> batch) {
  Stats stats{.pairs = static_cast<double>(batch.size())};
  for (const Example& example : batch) {
    stats.source_tokens += static_cast<double>(example.source_size());
    stats.target_tokens += static_cast<double>(example.target.size() + 1);
  }
  return stats;
}

// A processor takes the longest batches in parts, so that they do not set the peak of memory. Parts
// stay large enough for their products to be fast, unless the pairs are whole documents.
size_t parts_for_memory(double tokens, size_t pairs, const NetworkSettings& network) {
  constexpr double kMostStates = 1e6;  // tokens times units, at about 100 bytes each
  constexpr size_t kFewestPairs = 20;
  const double states =
      tokens * network.hidden_size * std::max(network.encoder().layers, network.decoder().layers);
  const auto parts_of = [&](double most) { return static_cast<size_t>(std::ceil(states / most)); };
  return std::max(std::min(parts_of(kMostStates), pairs / kFewestPairs),
                  parts_of(10 * kMostStates));
}

}  // namespace

Learner::Learner(Backend& backend, const ModelFile& model, const TrainingPlan& plan,
                 RunState& state, double usual_batch_size)
    : model_(&model),
      plan_(&plan),
      state_(&state),
      usual_batch_size_(usual_batch_size),
      context_(backend) {
  for (const Network* member : model.network->members())
    objectives_.push_back(make_objective(model, *member, plan, state));
  for (int w = 0; backend.workers && objectives_.size() > 1 && w < backend.workers->size(); ++w)
    workers_.emplace_back(backend.workers->make_backend()).backend.profile = backend.profile;
}

void Learner::release_memory() {
  context_ = Context(context_.backend());
  for (Worker& worker : workers_) worker.context = Context(worker.backend);
}

Learner::StepResult Learner::learn(std::span<const Example> batch) {
  const Hyperparameters& hyper = plan_->hyper;
  const Ranks& ranks = *plan_->ranks;
  std::vector<Example> own;
  for (size_t i = ranks.rank(); i < batch.size(); i += ranks.size()) own.push_back(batch[i]);

  StepResult result{stats_of(batch)};
  Stats& stats = result.stats;
  // The loss is the mean over pairs, not tokens. The papers' rates and clipping assume it. Where
  // batches differ in their pairs by design, each pair still counts alike.
  const double scale = 1 / (hyper.batch_tokens > 0 ? usual_batch_size_ : stats.pairs);
  const size_t passes = count_passes(stats, own);
  const auto learn_member = [&](int member, Context& cx) {
    Objective& objective = *objectives_[member];
    objective.begin_update(batch);
    for (size_t part = 0; part < passes; ++part) {
      const size_t first = part * own.size() / passes;
      const size_t end = (part + 1) * own.size() / passes;
      cx.begin_training(Random(hyper.seed).at("dropout").at(state_->step));
      Stats unreported;
      Download<double> losses = objective.forward(cx, std::span(own).subspan(first, end - first),
                                                  scale, member == 0 ? stats : unreported);
      if (member == 0) result.losses.push_back(std::move(losses));
      cx.backward();
    }
  };
  const auto members = static_cast<int>(objectives_.size());
  if (workers_.empty()) {
    for (int member = 0; member < members; ++member) learn_member(member, context_);
  } else {
    context_.backend().workers->run(
        members, [&](int member, int worker) { learn_member(member, workers_[worker].context); });
  }
  ranks.share_gradients(model_->network->weights().gradients(), plan_->bf16_gradients);
  objectives_.front()->end_update(stats);
  return result;
}

size_t Learner::count_passes(const Stats& batch, std::span<const Example> own) const {
  double tokens = (batch.source_tokens + batch.target_tokens) / plan_->ranks->size();
  // A cell of a transducer's lattice takes about a quarter of a token's memory.
  for (size_t i = 0; model_->settings.is_transducer() && i < own.size(); ++i)
    tokens += static_cast<double>(own[i].source.size() * own[i].target.size()) / 4;
  const size_t wanted =
      context_.backend().device ? 1 : parts_for_memory(tokens, own.size(), model_->settings);
  return std::min(std::max<size_t>(wanted, plan_->hyper.accumulate), own.size());
}

}  // namespace regard
