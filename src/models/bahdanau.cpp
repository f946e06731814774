// Bahdanau, Cho and Bengio (2015), "Neural Machine Translation by Jointly Learning to Align and
// Translate": RNNsearch, and without attention its baseline RNNencdec. n is the hidden size, and l
// the maxout size.
#include "models/network.h"

#include <optional>

#include "models/recurrent_state.h"
#include "nn/attention.h"
#include "nn/cell_stack.h"

namespace regard {
namespace {

class Bahdanau final : public Network {
 public:
  Bahdanau(const NetworkSettings& settings, VocabularySizes sizes, const Member& member)
      : Network(member, sizes),
        n(settings.hidden_size),
        l(settings.output_size()),
        order(settings.step_order),
        encoder(make_encoder(scope("encoder"), settings, sizes, nullptr)),
        E_y(scope("decoder.embedding"), sizes.target, settings.embedding_size,
            settings.target_embedding()),
        cells(scope("decoder"), settings.embedding_size, settings.decoder().layers,
              settings.decoder_cell_shape(), settings.dropout),
        U_o(scope("deep_output.state"), n, 2 * l, Bias{settings.bias}),
        V_o(scope("deep_output.embedding"), settings.embedding_size, 2 * l, Bias::no),
        C_o(scope("deep_output.context"), settings.source_size(), 2 * l, Bias::no),
        W_o(scope("output"), E_y, settings.readout_shape()),
        drop_embedding(scope("decoder.embedding"), settings.dropout),
        drop_output(scope("output"), settings.output_dropout ? settings.dropout : 0) {
    cells[0].reads(scope("decoder"), E_y);
    for (int layer = 0; layer < settings.decoder().layers; ++layer) {
      W_s.emplace_back(scope("decoder") / layer / "start", n, n, Bias{settings.bias});
    }
    if (order == StepOrder::conditional) {
      second =
          make_cell(scope("decoder.second"), settings.source_size(), settings.decoder_cell_shape());
    } else {
      C.emplace(scope("decoder.context"), settings.source_size(),
                settings.decoder_cell_shape().gates(), Bias::no);
    }
    if (settings.attends()) {
      attention.emplace(scope("attention"), settings.score_shape(), settings.window_shape());
    }
  }

  // Section 3.2 and appendix A.2.1: the annotations h_j = [forward; backward], [tokens, 2n].
  Encoding encode(Context& cx, std::span<const EncoderInput> sources) const override {
    EncoderOutput source = (*encoder)(cx, sources);
    Memory& memory = source.memory;
    auto state = std::make_unique<RecurrentState>();
    for (int layer = 0; layer < cells.size(); ++layer) {
      // A.2.2: s_0 = tanh(W_s h_1), from the backward direction alone if there is one.
      const Var both = source.final_for(layer, cells.size()).h;
      const Var h_1 = both.slice_cols(both.cols() - n, n);
      state->layers.push_back(cells[layer].state_of(cx, tanh(cx, W_s[layer].sum(cx, h_1))));
    }
    if (attention) {
      memory.keys = attention->keys(cx, memory.states);  // U_a h_j
    } else {
      state->context = source.finals.back().h;  // section 2.1: one context for every step
    }
    memory.copy_keys = W_o.keys(cx, memory.states);
    return {memory, std::move(state), std::move(source.heads)};
  }

  Decoding decode(Context& cx, const Memory& source, const TargetSteps& target,
                  DecoderState& own) const override {
    RecurrentState& state = RecurrentState::of(own);
    const Var y = drop_embedding(cx, previous_words(cx, E_y, target), target.seeds);
    // In the released code the first step makes no update, since there is no word yet.
    const int skipped = order == StepOrder::released ? target.opening_rows() : 0;
    const PreActivation embedded =
        cells[0].project(cx, y.slice_rows(skipped, y.rows() - skipped),
                         target.opening_rows() == 0 ? target.tokens : Tensor{});
    std::vector<Var> states;
    std::vector<Var> contexts;
    std::vector<AttentionWeights> alignments;
    time_loop(cx, target.steps, [&](const Step& step) {
      state.keep_first_rows(step.rows);
      At i{cx, source, target, step, state, alignments};
      if (step.first_row >= skipped) i.y = embedded.slice_rows(step.first_row - skipped, step.rows);
      states.push_back(advance(i));
      contexts.push_back(state.context);
    });
    // The deep output: t_i = maxout(U_o s + V_o E y_{i-1} + C_o c_i), [rows of all steps, l].
    const PreActivation u = U_o.sum(cx, stack(cx, states));
    V_o.add_to(cx, u, y);
    C_o.add_to(cx, u, stack(cx, contexts));
    return {drop_output(cx, maxout(cx, u), target.seeds), std::move(alignments)};
  }

  const Readout* readout() const override { return &W_o; }

  bool reads_eos() const override { return true; }
  int alignment_offset() const override { return 0; }

 private:
  // Target position i. The state comes in as s_{i-1} and c_{i-1}, and leaves as s_i and c_i.
  struct At {
    Context& cx;
    const Memory& source;
    const TargetSteps& target;
    const Step& step;
    RecurrentState& state;
    std::vector<AttentionWeights>& alignments;
    PreActivation y;  // y_{i-1}'s share of the gates
  };

  // Each order returns the state that the output layer reads, [rows, n].
  Var advance(const At& i) const {
    if (order == StepOrder::body) return as_in_the_paper(i);
    if (order == StepOrder::appendix) return as_in_the_appendix(i);
    return order == StepOrder::released ? as_released(i) : as_conditional_gru(i);
  }

  // Section 3.1.
  Var as_in_the_paper(const At& i) const {
    const Var c = attend(i, i.state.top());  // eqs. 5 and 6: c_i, from s_{i-1}
    return f(i, c);                          // s_i = f(s_{i-1}, y_{i-1}, c_i), which eq. 4 reads
  }

  // Appendix A.2.2 makes the same update, but its output layer reads s_{i-1}.
  Var as_in_the_appendix(const At& i) const {
    const Var previous = i.state.top();
    f(i, attend(i, previous));
    return previous;
  }

  // The authors' code updates first: s_i = f(s_{i-1}, y_{i-1}, c_{i-1}), and c_i comes from s_i.
  Var as_released(const At& i) const {
    const Var s = i.step.position > 0 ? f(i, i.state.context) : i.state.top();
    attend(i, s);
    return s;
  }

  // Sennrich et al. (2017), section 2: s'_i = f(s_{i-1}, y_{i-1}), c_i comes from s'_i, and
  // s_i = f'(s'_i, c_i).
  Var as_conditional_gru(const At& i) const {
    const Var c = attend(i, f(i, Var{}));
    CellState& s = i.state.layers.back();
    s = second->step(i.cx, second->project(i.cx, c), s,
                     StepSeeds(i.target.seeds, i.step).sequences);
    return s.h;
  }

  // c_i = sum_j alpha_ij h_j, with alpha_i the softmax of a(s, h_j): [rows, 2n]. Without attention
  // it is the same at every step.
  Var attend(const At& i, Var s) const {
    if (!attention) return i.state.context;
    const auto [c, alpha] = (*attention)(i.cx, s, i.source, i.target.sentences, i.step.position);
    i.alignments.push_back(alpha);
    return i.state.context = c;
  }

  // The recurrence, with context c if there is one.
  Var f(const At& i, Var c) const {
    cells.step(i.cx, c ? C->add_to(i.cx, i.y, c) : i.y, i.state.layers, {i.target.seeds, i.step});
    return i.state.top();
  }

  int n, l;
  StepOrder order;
  std::unique_ptr<Encoder> encoder;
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

std::unique_ptr<Network> make_bahdanau(const NetworkSettings& settings, VocabularySizes sizes,
                                       const Member& member) {
  return std::make_unique<Bahdanau>(settings, sizes, member);
}

}  // namespace regard
