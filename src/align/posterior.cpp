#include "align/posterior.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include "base/fail.h"

namespace regard {
namespace {

constexpr size_t kMostTried = 16;

std::vector<int> likeliest(const std::vector<double>& weights) {
  std::vector<int> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return weights[a] > weights[b]; });
  order.resize(std::min(order.size(), kMostTried));
  return order;
}

// The memory with each position as a sentence of its own, which leaves attention no choice.
Memory as_single_positions(Context& cx, Memory memory) {
  std::vector<int32_t> spans;
  for (int row = 0; row < memory.states.rows(); ++row) spans.insert(spans.end(), {row, 1});
  memory.spans = cx.indices(spans, 2);
  memory.longest = 1;
  return memory;
}

void apply_bayes(AttentionRow& row, std::span<const int> tried, std::span<const double> losses) {
  std::vector<double> joint(row.weights.size());
  const double least = std::ranges::min(losses);
  for (size_t k = 0; k < tried.size(); ++k) {
    joint[tried[k]] = row.weights[tried[k]] * std::exp(least - losses[k]);
  }
  const double total = std::accumulate(joint.begin(), joint.end(), 0.0);
  for (size_t i = 0; i < joint.size() && total > 0; ++i) row.weights[i] = joint[i] / total;
}

class PosteriorPass {
 public:
  PosteriorPass(Backend& backend, const Network& network, std::span<const Example> examples)
      : network_(network),
        examples_(examples),
        source_context_(backend),
        step_contexts_{Context(backend), Context(backend)} {
    std::vector<EncoderInput> sources;
    for (const Example& pair : examples) sources.push_back(pair.encoder_input());
    source_context_.begin_inference();
    encoding_ = network.encode(source_context_, sources);
    singles_ = as_single_positions(source_context_, encoding_.memory);
    spans_ = download<int32_t>(encoding_.memory.spans);
  }

  std::vector<std::vector<AttentionRow>> run() {
    std::vector<std::vector<AttentionRow>> found(examples_.size());
    std::vector<int32_t> sentences(examples_.size());  // that of each row of the state
    std::iota(sentences.begin(), sentences.end(), 0);
    for (int t = 0;; ++t) {
      Rows live;
      for (int r = 0; r < std::ssize(sentences); ++r) {
        if (t < std::ssize(examples_[sentences[r]].target)) live.add(r, sentences[r], sentences[r]);
      }
      if (live.parents.empty()) return found;
      sentences = live.sentences;
      for (size_t r = 0; AttentionRow & row : step(t, live))
        found[sentences[r++]].push_back(std::move(row));
    }
  }

 private:
  struct Rows {
    void add(int parent, int sentence, int attended) {
      parents.push_back(parent);
      sentences.push_back(sentence);
      attends_to.push_back(attended);
    }

    std::vector<int32_t> parents, sentences, attends_to;
  };

  // EOS before the first.
  std::vector<Token> tokens_at(int t, const Rows& rows) const {
    std::vector<Token> tokens;
    tokens.reserve(rows.sentences.size());
    for (const int i : rows.sentences) tokens.push_back(t < 0 ? kEos : examples_[i].target[t]);
    return tokens;
  }

  // Also gives the state after the step.
  std::pair<Decoding, std::unique_ptr<DecoderState>> decode(Context& cx, const Memory& memory,
                                                            int t, const Rows& rows) const {
    std::vector<Token> inputs = tokens_at(t - 1, rows);
    for (Token& token : inputs) token = network_.as_input(token);
    const TargetSteps target{.steps = {{t, 0, static_cast<int>(inputs.size())}},
                             .tokens = cx.indices(inputs),
                             .sentences = cx.indices(rows.attends_to)};
    auto state = encoding_.state->select(cx, cx.indices(rows.parents));
    return {network_.decode(cx, memory, target, *state), std::move(state)};
  }

  std::vector<AttentionRow> step(int t, const Rows& live) {
    Context& cx = step_contexts_[t % 2];  // it reads the state that the step before left
    cx.begin_inference();
    auto [free, state] = decode(cx, encoding_.memory, t, live);
    std::vector<AttentionRow> rows(live.parents.size());
    const AttentionRows prior(free.attention.front(), 0, static_cast<int>(rows.size()));
    for (size_t r = 0; r < rows.size(); ++r) rows[r] = prior[r];

    Rows trials;
    std::vector<std::vector<int>> tried;
    for (size_t r = 0; r < rows.size(); ++r) {
      const int first = spans_[size_t{2} * live.sentences[r]] + rows[r].start;
      for (const int i : tried.emplace_back(likeliest(rows[r].weights))) {
        trials.add(live.parents[r], live.sentences[r], first + i);
      }
    }
    const Tensor losses = network_.readout()->loss(cx, decode(cx, singles_, t, trials).first.output,
                                                   encoding_.memory, cx.indices(trials.sentences),
                                                   cx.indices(tokens_at(t, trials)), {});
    const std::vector<double> values = download<double>(losses.slice_cols(0, 1));
    for (size_t r = 0, first = 0; r < rows.size(); first += tried[r++].size()) {
      apply_bayes(rows[r], tried[r], std::span(values).subspan(first, tried[r].size()));
    }
    encoding_.state = std::move(state);
    return rows;
  }

  const Network& network_;
  std::span<const Example> examples_;
  Context source_context_;
  std::array<Context, 2> step_contexts_;
  Encoding encoding_;
  Memory singles_;
  std::vector<int32_t> spans_;
};

}  // namespace

void check_posterior_offset(AlignmentOffset offset) {
  if (offset != AlignmentOffset::next_step) return;
  refuse("--posterior weighs the step that predicts a word; leave out --alignment-offset 1");
}

std::vector<std::vector<AttentionRow>> posterior_attention(Backend& backend, const Network& network,
                                                           std::span<const Example> examples) {
  if (network.readout() != nullptr) {
    return mean_over_members(network, [&](const Network& member) {
      return PosteriorPass(backend, member, examples).run();
    });
  }
  // A transducer's pointer is a posterior already.
  Context cx(backend);
  auto found = forced_attention(cx, network, examples);
  for (std::vector<AttentionRow>& rows : found) rows.pop_back();
  return found;
}

}  // namespace regard
