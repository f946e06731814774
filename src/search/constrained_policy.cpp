#include <algorithm>
#include <cmath>

#include "search/step_policy.h"

namespace regard {
namespace {

// The log-probabilities of some rows, for named tokens.
class NamedScores {
 public:
  NamedScores() = default;
  // It reads no column before that of `first`.
  NamedScores(Context& cx, Tensor logits, const SearchInput& input, Token first)
      : shortlist_(&input.shortlist.tokens),
        first_(column_of(first)),
        width_(logits.cols - first_) {
    const Tensor copy = cx.tensor(logits.rows, logits.cols);
    cx.backend().rows->copy(copy, logits, Write::assign);
    cx.backend().softmax->log_softmax(copy);
    scores_ = download<double>(copy.slice_cols(first_, width_));
  }

  double at(int row, Token token) const {
    return forced_score(scores_[static_cast<size_t>(row) * width_ + column_of(token) - first_]);
  }

 private:
  int column_of(Token token) const {
    if (shortlist_->empty()) return token;
    return static_cast<int>(std::ranges::lower_bound(*shortlist_, token) - shortlist_->begin());
  }

  const std::vector<Token>* shortlist_ = nullptr;
  int first_ = 0, width_ = 0;
  std::vector<double> scores_;
};

// Takes from the likeliest continuations those that the constraints allow, and adds those that they
// ask for. The network chooses where a required token goes: it only cannot end while one is owed.
class Constrained final : public StepPolicy {
 public:
  explicit Constrained(BeamOptions options) : plain_(make_top_k_policy(options)) {
    options.beam_size += kSpare;
    deeper_ = make_top_k_policy(options);
  }

  std::vector<std::vector<BeamNode>> expand(Context& cx, Tensor logits,
                                            std::span<const BeamNode> live,
                                            std::span<const SearchInput> inputs,
                                            int length) override {
    const auto is_free = [&](const BeamNode& node) {
      return inputs[node.sentence].constraints.empty();
    };
    if (std::ranges::all_of(live, is_free)) return plain_->expand(cx, logits, live, inputs, length);
    progress_ = advance_fulfilments(progress_, live, inputs, length);

    std::vector<Beam> beams;
    for (int first = 0, end = 0; first < std::ssize(live); first = end) {
      while (end < std::ssize(live) && live[end].sentence == live[first].sentence) ++end;
      if (is_free(live[first])) continue;
      Beam& beam = beams.emplace_back(Beam{first, end});
      const SearchInput& input = inputs[live[first].sentence];
      if (const std::optional<Token> lowest = lowest_named(beam, input.constraints))
        beam.scores = NamedScores(cx, logits.slice_rows(first, end - first), input, *lowest);
    }
    auto candidates = deeper_->expand(cx, logits, live, inputs, length);
    for (const Beam& beam : beams) {
      const int sentence = live[beam.first].sentence;
      candidates[sentence] =
          constrain(candidates[sentence], beam, live, inputs[sentence].max_length - length);
    }
    return candidates;
  }

 private:
  static constexpr int kSpare = 3;  // continuations of a row, for those that will be taken out

  // One sentence's rows.
  struct Beam {
    int first = 0, end = 0;
    NamedScores scores;
  };

  std::optional<Token> lowest_named(const Beam& beam, const Constraints& constraints) const {
    std::optional<Token> lowest;
    for (int row = beam.first; row < beam.end; ++row) {
      if (progress_[row].arcs() != nullptr) return kEos;
      if (progress_[row].owed() > 0)
        lowest = std::ranges::min(constraints.required, {}, &Constraints::Required::token).token;
    }
    return lowest;
  }

  // `room` is how many more tokens there may be.
  std::vector<BeamNode> constrain(std::span<const BeamNode> likeliest, const Beam& beam,
                                  std::span<const BeamNode> live, int room) const {
    if (room <= 0) return {likeliest.begin(), likeliest.end()};
    std::vector<BeamNode> kept;
    enum class Wish { unknown, to_go_on, to_end };
    std::vector<Wish> wishes(beam.end - beam.first);
    for (const BeamNode& candidate : likeliest) {
      const Fulfilment& progress = progress_[candidate.parent];
      Wish& wish = wishes[candidate.parent - beam.first];
      if (wish == Wish::unknown) wish = candidate.token == kEos ? Wish::to_end : Wish::to_go_on;
      // One that has said all it had to say would only babble until it had paid.
      const bool must_pay =
          progress.owed() > 0 &&
          (wish == Wish::to_end || candidate.token == kEos || progress.owed() >= room);
      if (progress.arcs() == nullptr && !must_pay && progress.allows(candidate.token))
        kept.push_back(candidate);
    }
    for (int row = beam.first; row < beam.end; ++row) {
      const auto offer = [&](Token token) {
        kept.push_back({live[row].sentence, row, token,
                        live[row].log_probability + beam.scores.at(row - beam.first, token)});
      };
      if (const auto* arcs = progress_[row].arcs()) {
        for (const Constraints::Arc& arc : *arcs) offer(arc.token);
      } else {
        std::ranges::for_each(progress_[row].due(), offer);
      }
    }
    if (kept.empty()) return {likeliest.begin(), likeliest.end()};
    std::ranges::stable_sort(kept, std::greater(), &BeamNode::log_probability);
    return kept;
  }

  std::unique_ptr<StepPolicy> plain_, deeper_;
  std::vector<Fulfilment> progress_;  // for each live hypothesis
};

}  // namespace

std::vector<Fulfilment> advance_fulfilments(std::span<const Fulfilment> before,
                                            std::span<const BeamNode> live,
                                            std::span<const SearchInput> inputs, int length) {
  std::vector<Fulfilment> next;
  for (const BeamNode& node : live) {
    const Constraints& constraints = inputs[node.sentence].constraints;
    if (length == 0 || constraints.empty()) {
      next.emplace_back(constraints);
    } else {
      next.emplace_back(before[node.parent]).write(node.token);
    }
  }
  return next;
}

std::unique_ptr<StepPolicy> make_step_policy(const BeamOptions& options) {
  if (options.sampling) return make_sampling_policy(options);
  return std::make_unique<Constrained>(options);
}

}  // namespace regard
