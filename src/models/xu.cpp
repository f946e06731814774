// Xu et al. (2015), "Show, Attend and Tell: Neural Image Caption Generation with Visual Attention".
// A picture is L annotations a_i of size D. n is the hidden size, and m that of an embedding.
#include "models/network.h"

#include <optional>

#include <algorithm>
#include "io/feature_map.h"
#include "models/recurrent_state.h"
#include "nn/cell_stack.h"

namespace regard {
namespace {

// Pictures' features, as constants: they have no gradient.
struct Annotations {
  Memory memory;
  Var mean;  // [pictures, depth]
};

Annotations load_annotations(Context& cx, std::span<const EncoderInput> pictures, int depth) {
  const auto timer = cx.operation("reading features");
  std::vector<int32_t> spans;
  int rows = 0;
  int longest = 0;
  for (const EncoderInput& picture : pictures) {
    assert(picture.features->depth == depth);
    spans.insert(spans.end(), {rows, picture.features->positions()});
    rows += picture.features->positions();
    longest = std::max(longest, picture.features->positions());
  }
  const Tensor annotations = cx.tensor(rows, depth);
  const Tensor means = cx.tensor(static_cast<int>(pictures.size()), depth);
  std::vector<float> values;
  for (int p = 0; p < means.rows; ++p) {
    const FeatureMap& grid = *pictures[p].features;
    values.resize(grid.size());
    grid.read(values);
    const Tensor own = annotations.slice_rows(spans[size_t{2} * p], grid.positions());
    upload<float>(own, values);

    const Tensor mean = means.slice_rows(p, 1);
    cx.backend().rows->zero(mean);
    cx.backend().rows->add_row_sum(mean, own);
    std::vector<double> sums = download<double>(mean);
    for (double& sum : sums) sum /= grid.positions();
    upload<double>(mean, sums);
  }
  return {{.states = {annotations}, .spans = cx.indices(spans, 2), .longest = longest}, {means}};
}

class Xu final : public Network {
 public:
  Xu(const NetworkSettings& settings, VocabularySizes sizes, const Member& member)
      : Network(member, sizes),
        D(settings.feature_size),
        n(settings.hidden_size),
        m(settings.embedding_size),
        is_hard(settings.attention == AttentionKind::hard),
        soft_share(settings.soft_share),
        squashes_output(settings.output_tanh),
        E(scope("decoder.embedding"), sizes.target, m, settings.target_embedding()),
        cells(scope("decoder"), m, settings.decoder().layers, settings.decoder_cell_shape(),
              settings.dropout),
        Z(scope("decoder.context"), D, settings.decoder_cell_shape().gates(), Bias::no),
        L_h(scope("deep_output.state"), n, m, Bias{settings.bias}),
        L_z(scope("deep_output.context"), D, m, Bias::no),
        L_o(scope("output"), E, settings.readout_shape()),
        drop_state(scope("deep_output.state"), settings.dropout),
        drop_output(scope("output"), settings.output_dropout ? settings.dropout : 0) {
    const Bias bias{settings.bias};
    cells[0].reads(scope("decoder"), E);
    for (int layer = 0; layer < settings.decoder().layers; ++layer) {
      f_h.emplace_back(scope("decoder") / layer / "start", D, n, bias);
      f_m.emplace_back(scope("decoder") / layer / "start_memory", D, n, bias);
    }
    if (settings.gate) f_beta.emplace(scope("attention.gate"), n, 1, bias);
    if (!settings.attends()) return;
    const int k = settings.score_shape().hidden_size;
    f_att = {Linear(scope("attention.key"), D, k, bias, Role::score_matrix),
             Linear(scope("attention.query"), n, k, Bias::no, Role::score_matrix),
             &scope("attention.vector").weight(Role::score_vector, 1, k)};
  }

  // Section 3.1.2: the first state and memory cell come from the mean annotation.
  Encoding encode(Context& cx, std::span<const EncoderInput> pictures) const override {
    auto [memory, mean] = load_annotations(cx, pictures, D);  // [pictures * L, D], [pictures, D]
    auto state = std::make_unique<RecurrentState>();
    for (size_t layer = 0; layer < f_h.size(); ++layer) {
      state->layers.push_back(
          {tanh(cx, f_h[layer].sum(cx, mean)), tanh(cx, f_m[layer].sum(cx, mean))});
    }
    if (f_att) {
      memory.keys = f_att->K(cx, memory.states);
    } else {
      state->context = mean;  // what uniform attention would give at every step
    }
    return {memory, std::move(state)};
  }

  // The path is h_{t-1} -> alpha_t -> z_t -> h_t.
  Decoding decode(Context& cx, const Memory& a, const TargetSteps& target,
                  DecoderState& own) const override {
    RecurrentState& state = RecurrentState::of(own);
    const Var y = previous_words(cx, E, target);
    const PreActivation embedded =
        cells[0].project(cx, y, target.opening_rows() == 0 ? target.tokens : Tensor{});
    std::vector<Var> states;
    std::vector<Var> contexts;
    std::vector<AttentionWeights> alphas;
    for (const Step& t : target.steps) {
      state.keep_first_rows(t.rows);
      const StepSeeds seeds(target.seeds, t);
      const Var h = state.top();
      Var z = state.context;
      if (f_att) {  // eqs. 4 and 5: e_ti = w . tanh(K(a_i) + W_h h_{t-1})
        const Tensor pictures = target.sentences.slice_rows(0, t.rows);
        Attended alpha = attend(cx,
                                {.comparison = Comparison::additive,
                                 .query = f_att->W_h(cx, h),
                                 .keys = a.keys,
                                 .values = a.states,
                                 .spans = a.spans,
                                 .sentences = pictures},
                                f_att->w, a.longest);
        // eq. 9 or eq. 13: [rows, D]
        z = is_hard ? sample_hard_attention(cx, alpha, a, pictures, seeds, target.look, soft_share)
                    : alpha.context;
        alphas.push_back(alpha.where);
      }
      if (f_beta) z = scalar_gate(cx, f_beta->sum(cx, h), z);                // section 4.2.1
      cells.step(cx, Z.add_to(cx, t.of(embedded), z), state.layers, seeds);  // eqs. 1 to 3
      states.push_back(state.top());
      contexts.push_back(z);
    }

    // eq. 7: o_t = E y_{t-1} + L_h h_t + L_z z_t, [rows of all steps, m].
    const PreActivation o =
        add(cx, L_h.sum(cx, drop_state(cx, stack(cx, states), target.seeds)), y);
    L_z.add_to(cx, o, stack(cx, contexts));
    const Var output = squashes_output ? tanh(cx, o) : identity(cx, o);
    return {drop_output(cx, output, target.seeds), std::move(alphas)};
  }

  const Readout* readout() const override { return &L_o; }

  bool reads_eos() const override { return false; }
  int alignment_offset() const override { return 0; }

 private:
  struct Scorer {
    Linear K, W_h;
    const Weight* w;
  };

  int D, n, m;
  bool is_hard;
  double soft_share;
  bool squashes_output;
  Embedding E;
  CellStack cells;
  std::vector<Linear> f_h, f_m;
  std::optional<Scorer> f_att;
  std::optional<Linear> f_beta;
  Linear Z, L_h, L_z;
  Readout L_o;
  Dropout drop_state, drop_output;
};

}  // namespace

std::unique_ptr<Network> make_xu(const NetworkSettings& settings, VocabularySizes sizes,
                                 const Member& member) {
  return std::make_unique<Xu>(settings, sizes, member);
}

}  // namespace regard
