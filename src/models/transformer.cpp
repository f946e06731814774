// Vaswani et al. (2017), "Attention Is All You Need". n is the paper's d_model. Each matrix of
// activations has a row for each token of the batch, and no padding.
#include "models/network.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "models/past_keys.h"
#include "models/recurrent_state.h"

namespace regard {
namespace {

// Sections 3.4 and 3.5: sqrt(n) e + PE, where PE(pos, 2i) = sin(pos / 10000^(2i / n)), and
// PE(pos, 2i + 1) is the cosine.
Var with_positions(Context& cx, Var e, std::vector<int32_t> positions) {
  const int n = e.cols();
  const auto [first, last] = std::ranges::minmax(positions);
  const Tensor PE = cx.tensor(last - first + 1, n);
  std::vector<double> values(PE.size());
  for (int i = 0; i < n; i += 2) {
    const double rate = std::pow(10000.0, -static_cast<double>(i) / n);
    for (int pos = first; pos <= last; ++pos) {
      double* pair = &values[static_cast<size_t>(pos - first) * n + i];
      pair[0] = std::sin(pos * rate);
      if (i + 1 < n) pair[1] = std::cos(pos * rate);
    }
  }
  upload<double>(PE, values);
  for (int32_t& position : positions) position -= first;
  return add_scaled(cx, gather(cx, {PE}, cx.indices(positions)), std::sqrt(n), e);
}

// Sections 3.1 and 5.4: LayerNorm(x + Dropout(f(x))). With the norm before, as in the authors'
// later code, it is x + Dropout(f(LayerNorm(x))).
class Residual {
 public:
  Residual(const Scope& scope, const NetworkSettings& settings)
      : norm_is_before(settings.pre_norm),
        norm(scope / "norm", settings.hidden_size, true),
        drop(scope, settings.dropout) {}

  Var operator()(Context& cx, Var x, Tensor seeds, const auto& f) const {
    if (norm_is_before) return add_residual(cx, x, drop(cx, f(norm.of(cx, x)), seeds));
    return norm.of(cx, add(cx, drop(cx, f(x), seeds), x));
  }

 private:
  bool norm_is_before;
  Norm norm;
  Dropout drop;
};

// Section 3.2.2: Concat(head_1, ..., head_h) W_O, where head_i = Attention(Q_i, K_i, V_i) of eq. 1.
class MultiHead {
 public:
  MultiHead(const Scope& scope, const NetworkSettings& settings)
      : n(settings.hidden_size), h(settings.heads), W_O(scope / "output", n, n, Bias::no) {}

  // `step` says which query sees which key, and is left with the result. KV is [any, 2n].
  PreActivation operator()(Context& cx, HeadAttention& step, Var Q, Var KV,
                           bool keeps_weights = false) const {
    step.heads = h;
    step.queries = Q;
    step.keys = KV.slice_cols(0, n);
    step.values = KV.slice_cols(n, n);
    step = attend_heads(cx, step, keeps_weights);
    return W_O.sum(cx, step.output);
  }

 private:
  int n, h;
  Linear W_O;
};

// Section 3.2.3: queries, keys and values all come from x.
class SelfAttention {
 public:
  SelfAttention(const Scope& scope, const NetworkSettings& settings)
      : n(settings.hidden_size),
        W_QKV(scope / "query_key_value", n, 3 * n, Bias::no),
        attention(scope, settings) {}

  // In search, x has only the latest position, and the `past` has the others' keys and values.
  PreActivation operator()(Context& cx, HeadAttention& step, Var x, PastKeys* past = nullptr,
                           int layer = 0) const {
    const Var QKV = W_QKV(cx, x);
    const Var KV = QKV.slice_cols(n, 2 * n);
    return attention(cx, step, QKV.slice_cols(0, n),
                     past != nullptr ? past->append(cx, layer, KV) : KV);
  }

 private:
  int n;
  Linear W_QKV;
  MultiHead attention;
};

// Section 3.3, eq. 2, with its residual connection: FFN(x) = max(0, x W_1 + b_1) W_2 + b_2.
class FeedForward {
 public:
  FeedForward(const Scope& scope, const NetworkSettings& settings)
      : W_1(scope / "inner", settings.hidden_size, settings.inner_size(), Bias{settings.bias}),
        W_2(scope / "output", settings.inner_size(), settings.hidden_size, Bias{settings.bias}),
        residual(scope, settings) {}

  Var operator()(Context& cx, Var x, Tensor seeds) const {
    return residual(cx, x, seeds, [&](Var u) { return W_2.sum(cx, relu(cx, W_1.sum(cx, u))); });
  }

 private:
  Linear W_1, W_2;
  Residual residual;
};

// Figure 1, on the left.
class TransformerEncoder final : public Encoder {
 public:
  TransformerEncoder(const Scope& scope, const NetworkSettings& settings, VocabularySizes sizes,
                     const Embedding* shared)
      : E_shared(shared),
        shared_tokens(shared != nullptr ? sizes.target : 0),
        eos(settings.encoder_shape(sizes.source).eos),
        drop_embedding(scope / "embedding", settings.dropout) {
    const int n = settings.hidden_size;
    if (sizes.source > shared_tokens)
      E_x.emplace(scope / "embedding", sizes.source - shared_tokens, n, Role::scaled);
    if (sizes.languages > 0) E_language.emplace(scope / "languages", sizes.languages, n);
    for (int l = 0; l < settings.encoder().layers; ++l) {
      layers.push_back({{scope / l / "self", settings},
                        {scope / l / "self", settings},
                        {scope / l / "feed_forward", settings}});
    }
    if (settings.pre_norm) norm.emplace(scope / "norm", n, true);
  }

  EncoderOutput operator()(Context& cx, std::span<const EncoderInput> sentences) const override {
    const SourceText text(sentences, eos);
    const Tensor seeds = cx.indices(text.seeds);
    Var x = with_positions(cx, embed(cx, text.tokens), text.positions);  // [source tokens, n]
    if (E_language) x = sum(cx, x, (*E_language)(cx, cx.indices(text.languages)));
    x = drop_embedding(cx, x, seeds);

    Memory memory = text.memory(cx, {});
    std::vector<HeadAttention> heads(
        layers.size(),
        {.longest = memory.longest, .query_spans = memory.spans, .key_spans = memory.spans});
    for (size_t l = 0; l < layers.size(); ++l) {
      x = layers[l].residual(cx, x, seeds,
                             [&](Var u) { return layers[l].self_attention(cx, heads[l], u); });
      x = layers[l].feed_forward(cx, x, seeds);
    }
    memory.states = norm ? norm->of(cx, x) : x;
    // A recurrent decoder starts from the first position's state, which has seen them all.
    return {memory, {{gather(cx, memory.states, memory.spans.slice_cols(0, 1))}}, std::move(heads)};
  }

 private:
  struct Layer {
    SelfAttention self_attention;
    Residual residual;
    FeedForward feed_forward;
  };

  // Tags and stand-ins come after the shared tokens, and have a table of their own.
  Var embed(Context& cx, const std::vector<int32_t>& tokens) const {
    if (!E_x) return (*E_shared)(cx, cx.indices(tokens));
    if (E_shared == nullptr) return (*E_x)(cx, cx.indices(tokens));
    std::vector<int32_t> shared;
    std::vector<int32_t> own;
    for (const int32_t token : tokens) {
      shared.push_back(token < shared_tokens ? token : -1);
      own.push_back(token < shared_tokens ? -1 : token - shared_tokens);
    }
    return sum(cx, (*E_shared)(cx, cx.indices(shared)), (*E_x)(cx, cx.indices(own)));
  }

  const Embedding* E_shared;
  int shared_tokens;
  std::optional<int32_t> eos;
  std::optional<Embedding> E_x, E_language;
  Dropout drop_embedding;
  std::vector<Layer> layers;
  std::optional<Norm> norm;
};

struct TransformerState final : DecoderState {
  TransformerState(PastKeys keys, std::vector<Var> of_source)
      : past(std::move(keys)), source_KV(std::move(of_source)) {}

  std::unique_ptr<DecoderState> select(Context& cx, Tensor rows) const override {
    auto picked = std::make_unique<TransformerState>(past.select(rows), source_KV);
    picked->cells = select_rows(cx, cells, rows);
    return picked;
  }

  PastKeys past;
  std::vector<Var> source_KV;    // by layer, [source tokens, 2n]
  std::vector<CellState> cells;  // by layer, where they take the place of self-attention
};

class Transformer final : public Network {
 public:
  Transformer(const NetworkSettings& settings, VocabularySizes sizes, const Member& member)
      : Network(member, sizes),
        E_y(scope("decoder.embedding"), sizes.target, settings.hidden_size,
            settings.tie_embeddings ? Role::tied : Role::scaled),
        encoder(make_encoder(scope("encoder"), settings, sizes,
                             settings.share_embeddings ? &E_y : nullptr)),
        W_out(scope("output"), E_y, settings.readout_shape()),
        drop_embedding(scope("decoder.embedding"), settings.dropout),
        drop_output(scope("output"), settings.output_dropout ? settings.dropout : 0) {
    for (int l = 0; l < settings.decoder().layers; ++l)
      layers.emplace_back(scope("decoder") / l, settings);
    if (settings.pre_norm) norm.emplace(scope("decoder.norm"), settings.hidden_size, true);
  }

  Encoding encode(Context& cx, std::span<const EncoderInput> sources) const override {
    EncoderOutput source = (*encoder)(cx, sources);
    Memory& memory = source.memory;
    memory.copy_keys = W_out.keys(cx, memory.states);
    auto state = std::make_unique<TransformerState>(PastKeys(cx, static_cast<int>(layers.size())),
                                                    std::vector<Var>());
    for (const Layer& layer : layers) {
      state->source_KV.push_back(layer.W_KV(cx, memory.states));
      if (const Cell* cell = layer.cell.get())
        state->cells.push_back(cell->state_of(cx, zeros(cx, memory.spans.rows, cell->size())));
    }
    return {memory, std::move(state), std::move(source.heads)};
  }

  // Figure 1, on the right.
  Decoding decode(Context& cx, const Memory& source, const TargetSteps& target,
                  DecoderState& own) const override {
    auto& state = dynamic_cast<TransformerState&>(own);
    const Tensor seeds = target.seeds;
    const bool is_search = target.steps.size() == 1 && !cx.recording();
    HeadAttention to_target = target.by_sentence(cx);
    HeadAttention to_source = to_target;
    to_source.key_spans = source.spans;
    to_source.sentences = target.sentences;
    to_source.longest = source.longest;
    if (!is_search) {
      to_target.causal = true;
      to_target.key_spans = to_target.query_spans;
      to_target.key_rows = to_target.query_rows;
    } else if (state.cells.empty()) {
      state.past.extend(cx, target.tokens.rows, to_target);
    }

    Decoding decoding;
    Var x = with_positions(cx, E_y(cx, target.tokens), target.positions());  // [rows, n]
    x = drop_embedding(cx, x, seeds);
    for (int l = 0; const Layer& layer : layers) {
      x = layer.own_residual(cx, x, seeds, [&](Var u) {
        if (!layer.self_attention) return recur(cx, *layer.cell, u, target, state.cells[l]);
        return (*layer.self_attention)(cx, decoding.own_heads.emplace_back(to_target), u,
                                       is_search ? &state.past : nullptr, l);
      });
      x = layer.source_residual(cx, x, seeds, [&](Var u) {
        return layer.source_attention(cx, decoding.source_heads.emplace_back(to_source),
                                      layer.W_Q(cx, u), state.source_KV[l], l == aligning_layer());
      });
      x = layer.feed_forward(cx, x, seeds);
      ++l;
    }
    decoding.output = drop_output(cx, norm ? norm->of(cx, x) : x, seeds);

    const HeadAttention& shown = decoding.source_heads[aligning_layer()];
    for (const Step& t : target.steps) {
      decoding.attention.push_back({.weights = t.of(shown.weights),
                                    .extents = t.of(shown.extents),
                                    .dlog = t.of(shown.dlog)});
    }
    return decoding;
  }

  const Readout* readout() const override { return &W_out; }  // section 3.4

  bool reads_eos() const override { return true; }
  int alignment_offset() const override { return 0; }

 private:
  struct Layer {
    Layer(const Scope& scope, const NetworkSettings& settings)
        : own_residual(scope / "self", settings),
          W_Q(scope / "source" / "query", settings.hidden_size, settings.hidden_size, Bias::no),
          W_KV(scope / "source" / "key_value", settings.hidden_size, 2 * settings.hidden_size,
               Bias::no),
          source_attention(scope / "source", settings),
          source_residual(scope / "source", settings),
          feed_forward(scope / "feed_forward", settings) {
      if (settings.decoder().attends_to_itself()) {
        self_attention.emplace(scope / "self", settings);
      } else {
        cell = make_cell(scope / "cell", settings.hidden_size, settings.decoder_cell_shape());
      }
    }

    std::optional<SelfAttention> self_attention;
    std::unique_ptr<Cell> cell;  // in its place
    Residual own_residual;
    Linear W_Q, W_KV;
    MultiHead source_attention;
    Residual source_residual;
    FeedForward feed_forward;
  };

  // Not in the paper. Kim et al. (2019) put an SSRU here, whose step costs the same at any length.
  static PreActivation recur(Context& cx, const Cell& cell, Var x, const TargetSteps& target,
                             CellState& state) {
    const PreActivation gates = cell.project(cx, x);
    std::vector<Var> outputs;
    time_loop(cx, target.steps, [&](const Step& t) {
      state = cell.step(cx, t.of(gates), state.first_rows(t.rows),
                        StepSeeds(target.seeds, t).sequences);
      outputs.push_back(state.h);
    });
    return as_sum(cx, stack(cx, outputs));
  }

  // The mean of the last layer but one's heads aligns best (Garg et al., 2019).
  int aligning_layer() const { return std::max(0, static_cast<int>(layers.size()) - 2); }

  Embedding E_y;
  std::unique_ptr<Encoder> encoder;
  std::vector<Layer> layers;
  std::optional<Norm> norm;
  Readout W_out;
  Dropout drop_embedding, drop_output;
};

}  // namespace

std::unique_ptr<Encoder> make_transformer_encoder(const Scope& scope,
                                                  const NetworkSettings& settings,
                                                  VocabularySizes sizes, const Embedding* shared) {
  return std::make_unique<TransformerEncoder>(scope, settings, sizes, shared);
}

std::unique_ptr<Network> make_transformer(const NetworkSettings& settings, VocabularySizes sizes,
                                          const Member& member) {
  return std::make_unique<Transformer>(settings, sizes, member);
}

}  // namespace regard
