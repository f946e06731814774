#include "train/objectives/objective.h"

#include <array>
#include <optional>

#include "train/schedule/scheduler.h"

namespace regard {
namespace {

// Cross-entropy under teacher forcing, with label smoothing, and with whatever guides the
// attention.
class MaximumLikelihood final : public Objective {
 public:
  MaximumLikelihood(const ModelFile& model, const Network& member, const TrainingPlan& plan,
                    RunState& state)
      : network_(member),
        plan_(plan),
        hyper_(plan.hyper),
        state_(state),
        reads_pictures_(model.settings.is_image_model()) {
    const int sample = hyper_.sampled_softmax;
    if (sample > 0 && sample < network_.vocabulary() && network_.readout() != nullptr)
      sampled_.emplace();
  }

  void begin_update(std::span<const Example> batch) override {
    if (!sampled_) return;
    sampled_->draw(batch, network_.vocabulary(), hyper_.sampled_softmax,
                   Random(hyper_.seed).at("sample").at(state_.step));
  }

  Download<double> forward(Context& cx, std::span<const Example> part, double scale,
                           Stats& stats) override {
    const TeacherForcing batch(cx, network_, part, {hyper_.label_smoothing, scale},
                               sampled_ ? &*sampled_ : nullptr);
    if (const double weight = guide_weight(hyper_, state_.step); weight > 0) {
      add_window_guide(cx, batch, weight * scale);
    }
    add_guided_alignment(cx, batch, part, network_.alignment_offset(),
                         hyper_.guided_alignment_weight * scale);
    const auto [penalty, reward] =
        add_attention_losses(batch, hyper_.attention_losses, state_.baseline, scale);
    stats.penalty += penalty;
    stats.reward += reward;
    return batch.token_losses();
  }

  void end_update(Stats& stats) override {
    if (!reads_pictures_) return;
    std::array totals{stats.penalty, stats.reward};
    plan_.ranks->sum(totals);
    stats.penalty = totals[0];
    stats.reward = totals[1];
    state_.baseline = 0.9 * state_.baseline + 0.1 * stats.reward / stats.pairs;  // Xu et al., 4.1
  }

 private:
  const Network& network_;
  const TrainingPlan& plan_;
  const Hyperparameters& hyper_;
  RunState& state_;
  bool reads_pictures_;
  std::optional<SampledSoftmax> sampled_;
};

}  // namespace

std::unique_ptr<Objective> make_objective(const ModelFile& model, const Network& member,
                                          const TrainingPlan& plan, RunState& state) {
  return std::make_unique<MaximumLikelihood>(model, member, plan, state);
}

}  // namespace regard
