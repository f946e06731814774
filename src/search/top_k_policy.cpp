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
    const bool bans = inputs.front().shortlist.tokens.empty() && !banned_.empty();
    const Tensor banned = bans ? cx.indices(banned_) : Tensor{};
    // A wide beam takes few continuations from most rows. So each row offers a few, and only those
    // that might have more to give are searched again. That keeps a step near linear in the beam.
    const bool is_wide = k_ > 2 * kFirstDepth;
    const Best first =
        find_best(cx, is_wide ? copy_of(cx, logits) : logits, is_wide ? kFirstDepth : k_, banned);
    const std::vector<int32_t> deep_rows =
        is_wide ? unexhausted_rows(first, live, inputs, length) : std::vector<int32_t>();
    const Best deep =
        deep_rows.empty() ? Best{} : find_best(cx, rows_of(cx, logits, deep_rows), k_, banned);

    std::vector<std::vector<BeamNode>> candidates(inputs.size());
    for (int r = 0, next_deep = 0; r < std::ssize(live); ++r) {
      const bool is_deep = next_deep < std::ssize(deep_rows) && deep_rows[next_deep] == r;
      const Best& best = is_deep ? deep : first;
      const size_t row = is_deep ? next_deep++ : r;
      const BeamNode& node = live[r];
      const SearchInput& input = inputs[node.sentence];
      const auto offer = [&](Token token, double log_probability) {
        if (std::isnan(log_probability)) log_probability = -std::numeric_limits<double>::infinity();
        candidates[node.sentence].push_back(
            {node.sentence, r, token, node.log_probability + log_probability});
      };
      const bool can_grow = length < input.max_length && best.token(row * best.k, input) != kEos;
      if (length >= input.min_length || !can_grow) offer(kEos, best.eos[row]);
      for (size_t i = row * best.k; can_grow && i < (row + 1) * best.k; ++i) {
        if (const Token token = best.token(i, input); token != kEos) offer(token, best.scores[i]);
      }
    }
    for (std::vector<BeamNode>& own : candidates) {
      std::ranges::stable_sort(own, std::greater(), &BeamNode::log_probability);
    }
    return candidates;
  }

 private:
  static constexpr size_t kFirstDepth = 32;

  // Log-probabilities. Whether a row may end depends on its sentence, so EOS is kept apart.
  struct Best {
    // EOS where a row has no more.
    Token token(size_t i, const SearchInput& input) const {
      const Token column = scores[i] > kImpossible / 2 ? columns[i] + 1 : kEos;
      const std::vector<Token>& listed = input.shortlist.tokens;
      if (listed.empty()) return column;
      return column < std::ssize(listed) ? listed[column] : kEos;
    }

    size_t k = 0;
    std::vector<double> eos;     // [row]
    std::vector<double> scores;  // [row][k], falling
    std::vector<Token> columns;  // the same shape, counted from the one after EOS
  };

  static Tensor copy_of(Context& cx, Tensor logits) {
    const Tensor copy = cx.tensor(logits.rows, logits.cols);
    cx.backend().rows->copy(copy, logits, Write::assign);
    return copy;
  }

  static Tensor rows_of(Context& cx, Tensor logits, std::span<const int32_t> rows) {
    const Tensor chosen = cx.tensor(static_cast<int>(rows.size()), logits.cols);
    cx.backend().rows->gather(chosen, logits, cx.indices(rows));
    return chosen;
  }

  // It spoils the logits.
  static Best find_best(Context& cx, Tensor logits, size_t k, Tensor banned) {
    static_assert(kEos == 0);
    const Tensor scores = cx.tensor(logits.rows, static_cast<int>(k));
    const Tensor columns = cx.index_tensor(logits.rows, static_cast<int>(k));
    cx.backend().softmax->best_of_softmax(scores, columns, logits, banned);
    return {k, download<double>(logits.slice_cols(0, 1)), download<double>(scores),
            download<Token>(columns)};
  }

  // The rows whose last continuation so far is among their sentence's best k_. Whatever follows
  // that of any other row would find the beam full.
  std::vector<int32_t> unexhausted_rows(const Best& best, std::span<const BeamNode> live,
                                        std::span<const SearchInput> inputs, int length) const {
    std::vector<std::vector<double>> totals(inputs.size());
    for (size_t i = 0; i < best.scores.size(); ++i) {
      const BeamNode& node = live[i / best.k];
      if (best.token(i, inputs[node.sentence]) == kEos) continue;
      totals[node.sentence].push_back(node.log_probability + best.scores[i]);
    }
    for (std::vector<double>& own : totals) {
      own.resize(std::max(own.size(), k_), -std::numeric_limits<double>::infinity());
      std::ranges::nth_element(own, own.begin() + static_cast<int>(k_) - 1, std::greater());
    }
    std::vector<int32_t> rows;
    for (int r = 0; r < std::ssize(live); ++r) {
      const BeamNode& node = live[r];
      const double last = node.log_probability + best.scores[(r + 1) * best.k - 1];
      if (length < inputs[node.sentence].max_length && last >= totals[node.sentence][k_ - 1])
        rows.push_back(r);
    }
    return rows;
  }

  size_t k_;
  std::vector<Token> banned_;
};

}  // namespace

std::unique_ptr<StepPolicy> make_top_k_policy(const BeamOptions& options) {
  return std::make_unique<TopK>(options);
}

}  // namespace regard
