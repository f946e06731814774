// Bahdanau, Cho and Bengio (2015), "Neural Machine Translation by Jointly Learning to Align and
// Translate": RNNsearch, and without attention its baseline RNNencdec. n is the hidden size, and l
// the maxout size.
#include "models/bahdanau.h"

#include <optional>

#include "nn/attention.h"
#include "nn/cell_stack.h"
#include "nn/encoder.h"
#include "tokenize/tokenizer.h"

namespace regard {
namespace {

class Bahdanau final : public Network {
 public:
  Bahdanau(const NetworkSettings& settings, VocabularySizes sizes)
      : n(settings.hidden_size),
        l(settings.output_size()),
        order(settings.step_order),
        encoder(scope("encoder"), {.vocabulary = sizes.source,
                                   .embedding_size = settings.embedding_size,
                                   .layers = settings.layers,
                                   .cell = settings.cell_shape(n),
                                   .bidirectional = settings.bidirectional,
                                   .reverse_source = settings.reverse_source,
                                   .eos = kEos,
                                   .dropout = settings.dropout}),
        E_y(scope("decoder.embedding"), sizes.target, settings.embedding_size,
            settings.target_embedding()),
        cells(scope("decoder"), settings.embedding_size, settings.layers, settings.cell_shape(n),
              settings.dropout),
        U_o(scope("deep_output.state"), n, 2 * l, Bias{settings.bias}),
        V_o(scope("deep_output.embedding"), settings.embedding_size, 2 * l, Bias::no),
        C_o(scope("deep_output.context"), settings.source_size(), 2 * l, Bias::no),
        W_o(scope("output"), E_y, settings.readout_shape()),
        drop_embedding(scope("decoder.embedding"), settings.dropout),
        drop_output(scope("output"), settings.output_dropout ? settings.dropout : 0) {
    cells[0].reads(scope("decoder"), E_y);
    for (int layer = 0; layer < settings.layers; ++layer) {
      W_s.emplace_back(scope("decoder") / layer / "start", n, n, Bias{settings.bias});
    }
    if (order == StepOrder::conditional) {
      second = make_cell(scope("decoder.second"), settings.source_size(), settings.cell_shape(n));
    } else {
      C.emplace(scope("decoder.context"), settings.source_size(), settings.cell_shape(n).gates(),
                Bias::no);
    }
    if (settings.attends()) {
      attention.emplace(scope("attention"), settings.score_shape(), settings.window_shape());
    }
  }

  // Section 3.2 and appendix A.2.1: the annotations h_j = [forward; backward], [tokens, 2n].
  Encoding encode(Context& cx, std::span<const Sequence> sources) const override {
    auto [memory, finals] = encoder(cx, sources);
    State state;
    for (size_t layer = 0; layer < finals.size(); ++layer) {
      // A.2.2: s_0 = tanh(W_s h_1), from the backward direction alone if there is one.
      const Var last = finals[layer].h.slice_cols(finals[layer].h.cols() - n, n);
      state.layers.push_back(cells[layer].state_of(cx, tanh(cx, W_s[layer].sum(cx, last))));
    }
    if (attention) {
      memory.keys = attention->keys(cx, memory.states);  // U_a h_j
    } else {
      state.carried = finals.back().h;  // section 2.1: one context for every step
    }
    memory.copy_keys = W_o.keys(cx, memory.states);
    return {memory, std::move(state)};
  }

  // Section 3.1 and appendix A.2.2: the path is s_{i-1} -> alpha_i -> c_i -> s_i.
  Decoding decode(Context& cx, const Memory& source, const TargetSteps& target,
                  State state) const override {
    const Var y = drop_embedding(cx, previous_words(cx, E_y, target), target.keys);
    // The released code's update waits for a word, so the first step makes none.
    const int idle_rows = order == StepOrder::released ? target.opening_rows() : 0;
    const PreActivation embedded =
        cells[0].project(cx, y.slice_rows(idle_rows, y.rows() - idle_rows),
                         target.opening_rows() == 0 ? target.tokens : Tensor{});

    std::vector<Var> states;
    std::vector<Var> contexts;
    std::vector<AttentionWeights> alignments;
    for (const Step& i : target.steps) {
      state.keep_first_rows(i.rows);
      const StepKeys keys(target.keys, i);
      const auto update = [&] {  // s = f(s, y, c), or the conditional GRU's s' = f(s, y)
        const PreActivation gates = embedded.slice_rows(i.first_row - idle_rows, i.rows);
        cells.step(cx, C ? C->add_to(cx, gates, state.carried) : gates, state.layers, keys);
      };
      // The released code's update has the step before's c.
      if (second || (order == StepOrder::released && i.position > 0)) update();
      const Var previous = state.top();
      if (attention) {  // eqs. 5 and 6
        const auto [c, alpha] = (*attention)(cx, previous, source, target.sentences, i.position);
        state.carried = c;  // [rows, 2n]
        alignments.push_back(alpha);
      }
      if (second) {  // Sennrich et al. (2017), section 2: s = f'(s', c)
        CellState& top = state.layers.back();
        top = second->step(cx, second->project(cx, state.carried), top, keys.sequences);
      } else if (order != StepOrder::released) {
        update();
      }
      states.push_back(order == StepOrder::appendix ? previous : state.top());  // A.2.2, or eq. 4
      contexts.push_back(state.carried);
    }

    // The deep output: t = maxout(U_o s + V_o E y + C_o c), [rows of all steps, l].
    const PreActivation u = U_o.sum(cx, stack(cx, states));
    V_o.add_to(cx, u, y);
    C_o.add_to(cx, u, stack(cx, contexts));
    return {drop_output(cx, maxout(cx, u), target.keys), std::move(state), std::move(alignments)};
  }

  const Readout& readout() const override { return W_o; }

  bool reads_eos() const override { return true; }
  int alignment_offset() const override { return 0; }

 private:
  int n, l;
  StepOrder order;
  Encoder encoder;
  Embedding E_y;
  CellStack cells;
  std::vector<Linear> W_s;
  std::optional<Attention> attention;
  std::optional<Linear> C;
  std::unique_ptr<Cell> second;  // in the place of C
  Linear U_o, V_o, C_o;
  Readout W_o;
  Dropout drop_embedding, drop_output;
};

}  // namespace

std::unique_ptr<Network> make_bahdanau(const NetworkSettings& settings, VocabularySizes sizes) {
  return std::make_unique<Bahdanau>(settings, sizes);
}

}  // namespace regard
