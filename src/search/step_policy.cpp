#include "search/step_policy.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regard {
namespace {

// The likeliest continuations, within each sentence's limits on length.
class TopK final : public StepPolicy {
 public:
  explicit TopK(const BeamOptions& options) : k_(options.beam_size), banned_(options.banned) {}

  std::vector<std::vector<BeamNode>> expand(Context& cx, Tensor logits,
                                            std::span<const BeamNode> live,
                                            std::span<const SearchInput> inputs,
                                            int length) override {
    const Best best = find_best(cx, logits, inputs.front().shortlist.tokens.empty());
    std::vector<std::vector<BeamNode>> candidates(inputs.size());
    for (int r = 0; r < std::ssize(live); ++r) {
      const BeamNode& node = live[r];
      const SearchInput& input = inputs[node.sentence];
      const auto offer = [&](Token token, double log_probability) {
        if (std::isnan(log_probability)) log_probability = -std::numeric_limits<double>::infinity();
        candidates[node.sentence].push_back(
            {node.sentence, r, token, node.log_probability + log_probability});
      };
      const bool can_grow = length < input.max_length && best.token(r * k_, input) != kEos;
      if (length >= input.min_length || !can_grow) offer(kEos, best.eos[r]);
      for (size_t i = r * k_; can_grow && i < (r + 1) * k_; ++i) {
        if (const Token token = best.token(i, input); token != kEos) offer(token, best.scores[i]);
      }
    }
    for (std::vector<BeamNode>& own : candidates) {
      std::ranges::stable_sort(own, std::greater(), &BeamNode::log_probability);
    }
    return candidates;
  }

 private:
  // Log-probabilities. Whether a row may end depends on its sentence, so EOS is kept apart.
  struct Best {
    // EOS where a row has no more.
    Token token(size_t i, const SearchInput& input) const {
      const Token column = scores[i] > kImpossible / 2 ? columns[i] + 1 : kEos;
      const std::vector<Token>& listed = input.shortlist.tokens;
      if (listed.empty()) return column;
      return column < std::ssize(listed) ? listed[column] : kEos;
    }

    std::vector<double> eos;     // [row]
    std::vector<double> scores;  // [row][k], falling
    std::vector<Token> columns;  // the same shape, counted from the one after EOS
  };

  Best find_best(Context& cx, Tensor logits, bool is_whole_vocabulary) const {
    static_assert(kEos == 0);
    const Tensor scores = cx.tensor(logits.rows, static_cast<int>(k_));
    const Tensor columns = cx.index_tensor(logits.rows, static_cast<int>(k_));
    const bool bans = is_whole_vocabulary && !banned_.empty();
    cx.backend().softmax->best_of_softmax(scores, columns, logits,
                                          bans ? cx.indices(banned_) : Tensor{});
    return {download<double>(logits.slice_cols(0, 1)), download<double>(scores),
            download<Token>(columns)};
  }

  size_t k_;
  std::vector<Token> banned_;
};

}  // namespace

std::unique_ptr<StepPolicy> make_step_policy(const BeamOptions& options) {
  return std::make_unique<TopK>(options);
}

}  // namespace regard
