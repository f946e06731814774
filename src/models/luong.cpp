// Luong, Pham and Manning (2015), "Effective Approaches to Attention-based Neural Machine
// Translation". n is the hidden size, and ha is the paper's attentional state h~. Its size, m, is n
// unless embeddings are tied.
#include "models/network.h"

#include <optional>

#include "models/recurrent_state.h"
#include "nn/attention.h"
#include "nn/cell_stack.h"

namespace regard {
namespace {

class Luong final : public Network {
 public:
  Luong(const NetworkSettings& settings, VocabularySizes sizes, const Member& member)
      : Network(member, sizes),
        n(settings.hidden_size),
        m(settings.output_size()),
        looks_back(settings.score != ScoreKind::location && !settings.bidirectional),
        encoder(make_encoder(scope("encoder"), settings, sizes, nullptr)),
        E_y(scope("decoder.embedding"), sizes.target, settings.embedding_size,
            settings.target_embedding()),
        cells(scope("decoder"), settings.embedding_size, settings.decoder().layers,
              settings.decoder_cell_shape(), settings.dropout),
        W_s(scope("output"), E_y, settings.readout_shape()),
        drop_embedding(scope("decoder.embedding"), settings.dropout),
        drop_fed(scope("decoder.feeding"), settings.dropout),
        drop_output(scope("output"), settings.output_dropout ? settings.dropout : 0) {
    cells[0].reads(scope("decoder"), E_y);
    if (settings.attends()) {
      attention.emplace(scope("attention"), settings.score_shape(), settings.window_shape());
      W_c.emplace(scope("decoder.combine"), 2 * n, m, Bias::no);
      if (settings.output_norm) norm.emplace(scope("decoder.combine_norm"), m, true);
    }
    if (settings.foresight) {
      W_f.emplace(scope("foresight"), settings.embedding_size, n, Bias::no);
      W_f->reads(scope("foresight"), E_y.table());
    }
    if (settings.input_feeding) {
      W_feed.emplace(scope("decoder.feeding"), m, settings.decoder_cell_shape().gates(), Bias::no);
    }
  }

  // Each decoder layer starts where the same encoder layer ended (figure 1).
  Encoding encode(Context& cx, std::span<const EncoderInput> sources) const override {
    EncoderOutput source = (*encoder)(cx, sources);
    Memory& memory = source.memory;
    if (attention) memory.keys = attention->keys(cx, memory.states);
    memory.copy_keys = W_s.keys(cx, memory.states);
    auto state = std::make_unique<RecurrentState>();
    for (int layer = 0; layer < cells.size(); ++layer) {
      const CellState& last = source.final_for(layer, cells.size());
      state->layers.push_back(cells[layer].state_of(cx, last.h, last.m));
    }
    if (W_feed) state->context = zeros(cx, memory.spans.rows, m);
    return {memory, std::move(state), std::move(source.heads)};
  }

  // Section 3: the path is h_t -> a_t -> c_t -> ha_t.
  Decoding decode(Context& cx, const Memory& source, const TargetSteps& target,
                  DecoderState& own) const override {
    RecurrentState& state = RecurrentState::of(own);
    const Var y = drop_embedding(cx, E_y(cx, target.tokens), target.seeds);
    const PreActivation embedded = cells[0].project(cx, y, target.tokens);
    std::vector<Var> outputs;
    std::vector<AttentionWeights> alignments, foresight;
    time_loop(cx, target.steps, [&](const Step& t) {
      state.keep_first_rows(t.rows);
      const StepSeeds seeds(target.seeds, t);
      if (W_f && target.wants_foresight && t.position > 0) {
        // Not in the paper. Peter, Nix and Ney (2017): the query is h_{t-1} + W_f E_y y_{t-1}.
        const PreActivation written = W_f->sum(cx, t.of(y), t.of(target.tokens));
        const Var query = identity(cx, add(cx, written, state.top()));
        foresight.push_back(attention->weights(cx, query, source, target.sentences));
      }
      // Section 3.3: the first layer reads [E_y y_{t-1}; ha_{t-1}].
      if (W_feed) W_feed->add_to(cx, t.of(embedded), drop_fed(cx, state.context, seeds.tokens));
      cells.step(cx, t.of(embedded), state.layers, seeds);
      const Var h = state.top();                    // eq. 3: [rows, n]
      if (!attention) return outputs.push_back(h);  // eq. 2
      const auto [c, a] = (*attention)(cx, h, source, target.sentences, t.position);  // eqs. 7-10
      // Eq. 5: [rows, m]. Not in the paper, the norm gives it a fixed length, and never saturates.
      const PreActivation u = W_c->sum(cx, join(cx, c, h));
      const Var ha = norm ? norm->of(cx, u) : tanh(cx, u);
      if (W_feed) state.context = ha;
      outputs.push_back(ha);
      alignments.push_back(a);
    });
    return {drop_output(cx, stack(cx, outputs), target.seeds), std::move(alignments),
            std::move(foresight)};
  }

  const Readout* readout() const override { return &W_s; }  // eq. 6

  bool reads_eos() const override { return false; }
  // With the paper's one-way encoder, a content score finds the source of the token that was just
  // read. With a two-way one it finds that of the token to come, as the location score does.
  // Foresight needs the latter, and its guide sees to that.
  int alignment_offset() const override { return looks_back && !W_f ? 1 : 0; }

 private:
  int n, m;
  bool looks_back;
  std::unique_ptr<Encoder> encoder;
  Embedding E_y;
  CellStack cells;
  std::optional<Attention> attention;
  std::optional<Linear> W_c, W_feed, W_f;
  std::optional<Norm> norm;
  Readout W_s;
  Dropout drop_embedding, drop_fed, drop_output;
};

}  // namespace

std::unique_ptr<Network> make_luong(const NetworkSettings& settings, VocabularySizes sizes,
                                    const Member& member) {
  return std::make_unique<Luong>(settings, sizes, member);
}

}  // namespace regard
