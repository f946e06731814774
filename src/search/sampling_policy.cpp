#include <algorithm>
#include <cmath>
#include <map>

#include "search/step_policy.h"

namespace regard {
namespace {

struct Choice {
  Token token = kEos;
  double log_probability = 0;
  double weight = 0;
};

// One hypothesis's log-probabilities.
struct Row {
  Token token(int column) const { return listed.empty() ? column : listed[column]; }
  int columns() const {
    return listed.empty() ? scores.cols : std::min(scores.cols, static_cast<int>(listed.size()));
  }
  Choice forced(Token wanted) const {
    const auto column =
        listed.empty() ? wanted : std::ranges::lower_bound(listed, wanted) - listed.begin();
    return {wanted, forced_score(scores.get(0, static_cast<int>(column)))};
  }

  Tensor scores;
  std::span<const Token> listed;
};

// Draws that have written the same share a row. A row's stream is named by the seed, its source and
// what it has written, so no other line has a say in it.
class Sampler final : public StepPolicy {
 public:
  explicit Sampler(const BeamOptions& options)
      : how_(options.sampling.value_or(Sampling())), seed_(options.seed), banned_(options.banned) {}

  std::vector<std::vector<BeamNode>> expand(Context& cx, Tensor logits,
                                            std::span<const BeamNode> live,
                                            std::span<const SearchInput> inputs,
                                            int length) override {
    progress_ = advance_fulfilments(progress_, live, inputs, length);
    cx.backend().softmax->log_softmax(logits);
    if (inputs.front().shortlist.tokens.empty() && !banned_.empty())
      cx.backend().softmax->bar(logits, cx.indices(banned_));
    const OnHost scores(logits);

    std::vector<Random> streams;
    std::vector<std::vector<BeamNode>> drawn(inputs.size());
    for (int r = 0; r < std::ssize(live); ++r) {
      const BeamNode& node = live[r];
      const SearchInput& input = inputs[node.sentence];
      streams.push_back(length == 0 ? stream_for(input) : streams_[node.parent].at(node.token));
      list_choices({scores.tensor().slice_rows(r, 1), input.shortlist.tokens}, progress_[r], input,
                   length);
      weigh_choices();
      for (const auto& [index, draws] : draw(node.draws, streams.back())) {
        const Choice& choice = choices_[index];
        drawn[node.sentence].push_back(
            {node.sentence, r, choice.token, node.log_probability + choice.log_probability, draws});
      }
    }
    streams_ = std::move(streams);
    return drawn;
  }

 private:
  // Of the best token's weight. Label smoothing leaves much probability to tokens that make no
  // sense.
  static constexpr double kLeastShare = 0.02;

  bool cuts_by_share() const { return how_.top_k == 0 && how_.top_p == 0; }

  Random stream_for(const SearchInput& input) const {
    const SourceTokens& source = input.sources.front();
    Random stream = Random(seed_).at(source.features != nullptr ? source.features->key : 0);
    for (const Token token : source.tokens) stream = stream.at(token);
    return stream;
  }

  // The same rules as in a search. There is always one.
  void list_choices(const Row& row, const Fulfilment& progress, const SearchInput& input,
                    int length) {
    choices_.clear();
    const int room = input.max_length - length;
    if (room > 0 && progress.arcs() != nullptr) {
      for (const Constraints::Arc& arc : *progress.arcs())
        choices_.push_back(row.forced(arc.token));
    } else if (room > 0) {
      for (const Token token : progress.due()) choices_.push_back(row.forced(token));
      if (progress.owed() < room) list_free_choices(row, progress, length >= input.min_length);
    }
    if (choices_.empty()) choices_.push_back(row.forced(kEos));
  }

  void list_free_choices(const Row& row, const Fulfilment& progress, bool may_end) {
    static_assert(kEos == 0);
    const size_t due = choices_.size();
    const double reach =
        cuts_by_share() ? how_.temperature * std::log(kLeastShare) : kImpossible / 2;
    double best = kImpossible / 2;
    for (int c = may_end && due == 0 ? 0 : 1, end = row.columns(); c < end; ++c) {
      const double score = row.scores.get(0, c);
      if (!(score > std::max(best + reach, kImpossible / 2)) || !progress.allows(row.token(c)))
        continue;
      choices_.push_back({row.token(c), score});
      best = std::max(best, score);
    }
    // One that has said all it had to say would only babble until it had paid.
    if (due > 0 && may_end && row.scores.get(0, kEos) > best) choices_.resize(due);
  }

  // Leaves those that may be drawn, the likeliest first.
  void weigh_choices() {
    const auto is_likelier = [](const Choice& a, const Choice& b) {
      return std::pair(a.log_probability, b.token) > std::pair(b.log_probability, a.token);
    };
    if (how_.top_k > 0 && how_.top_k < std::ssize(choices_)) {
      std::ranges::nth_element(choices_, choices_.begin() + how_.top_k, is_likelier);
      choices_.resize(how_.top_k);
    }
    std::ranges::sort(choices_, is_likelier);
    double total = 0;
    for (Choice& choice : choices_) {
      choice.weight =
          std::exp((choice.log_probability - choices_[0].log_probability) / how_.temperature);
      total += choice.weight;
    }
    size_t kept = 1;
    for (double sum = 1; kept < choices_.size(); sum += choices_[kept++].weight) {
      if (cuts_by_share() ? choices_[kept].weight < kLeastShare
                          : how_.top_p > 0 && sum >= how_.top_p * total)
        break;
    }
    choices_.resize(kept);
  }

  // How often each choice came.
  std::map<size_t, int> draw(int draws, Random random) const {
    double total = 0;
    for (const Choice& choice : choices_) total += choice.weight;
    std::map<size_t, int> counts;
    for (int d = 0; d < draws; ++d) {
      size_t index = 0;
      for (double left = random.uniform() * total; index + 1 < choices_.size(); ++index) {
        left -= choices_[index].weight;
        if (left < 0) break;
      }
      ++counts[index];
    }
    return counts;
  }

  Sampling how_;
  uint64_t seed_;
  std::vector<Token> banned_;
  std::vector<Fulfilment> progress_;  // for each live hypothesis, as are the streams
  std::vector<Random> streams_;
  std::vector<Choice> choices_;  // of one row
};

}  // namespace

std::unique_ptr<StepPolicy> make_sampling_policy(const BeamOptions& options) {
  return std::make_unique<Sampler>(options);
}

}  // namespace regard
