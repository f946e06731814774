// The edit transducer: hard monotonic attention with a copy action, after Makarov and Clematide
// (2018). A pointer moves over the source's letters, and at each place an action is drawn.
//
// Their decoder reads its own actions, so it must be told one sequence of them. This one reads the
// tokens that were written, as in Graves (2012), "Sequence Transduction with Recurrent Neural
// Networks". The actions of a cell then do not depend on the way to it, and training, scoring and
// search all sum over every way exactly. n is the hidden size, and V the target's vocabulary.
#include <algorithm>
#include <optional>

#include "models/network.h"
#include "models/recurrent_state.h"
#include "nn/cell_stack.h"
#include "nn/edit_lattice.h"

namespace regard {
namespace {

constexpr int kLongestMatch = 3;

// A source, as the host knows it.
struct Word {
  int places() const { return static_cast<int>(copies.size()) + 1; }

  int first_row = 0;            // in the memory
  std::vector<int32_t> copies;  // for each letter
  int tags = 0;
};

// One step's cells: each row's places, one row after another.
struct Layer {
  EditCells of(int first_cell, const Word& word) const {
    return {actions.tensor().slice_rows(first_cell, word.places()), word.copies};
  }

  Var logits;
  OnHost actions;
};

struct TransducerState final : DecoderState {
  struct Row {
    const Word* word;
    Pointer pointer;
    int first_cell = 0;  // in the latest layer
  };

  static TransducerState& of(DecoderState& state) { return dynamic_cast<TransducerState&>(state); }

  std::unique_ptr<DecoderState> select(Context& cx, Tensor parents) const override {
    auto picked = std::make_unique<TransducerState>();
    picked->recurrent = recurrent->select(cx, parents);
    picked->words = words;
    picked->layer = layer;
    for (const int32_t parent : download<int32_t>(parents)) picked->rows.push_back(rows[parent]);
    return picked;
  }

  std::unique_ptr<DecoderState> recurrent;  // whose context is the tags' vector
  std::shared_ptr<const std::vector<Word>> words;
  std::vector<Row> rows;
  std::shared_ptr<const Layer> layer;
};

// The pointer, drawn as attention. The tags come between the letters and the end, and get none.
class PointerRows {
 public:
  void add(const Word& word, std::vector<double> places) {
    places.insert(places.end() - 1, word.tags, 0);
    width_ = std::max(width_, places.size());
    extents_.insert(extents_.end(), {0, static_cast<int32_t>(places.size())});
    rows_.push_back(std::move(places));
  }

  AttentionWeights upload_to(Context& cx) && {
    std::vector<double> weights;
    for (std::vector<double>& row : rows_) {
      row.resize(width_);
      weights.insert(weights.end(), row.begin(), row.end());
    }
    const Tensor tensor = cx.tensor(static_cast<int>(rows_.size()), static_cast<int>(width_));
    upload<double>(tensor, weights);
    return {tensor, cx.indices(extents_, 2)};
  }

 private:
  std::vector<std::vector<double>> rows_;
  std::vector<int32_t> extents_;
  size_t width_ = 0;
};

// An output can only end there.
AttentionWeights at_the_end(Context& cx, std::span<const TransducerState::Row> rows) {
  PointerRows ends;
  for (const auto& row : rows) {
    std::vector<double> places(row.word->places());
    places.back() = 1;
    ends.add(*row.word, std::move(places));
  }
  return std::move(ends).upload_to(cx);
}

class Transducer final : public Network {
 public:
  Transducer(const NetworkSettings& settings, VocabularySizes sizes, const Member& member)
      : Network(member, sizes),
        n(settings.hidden_size),
        V(sizes.target),
        first_tag(sizes.source - sizes.tags),
        f(sizes.tags > 0 ? settings.embedding_size : 0),
        copies(settings.copy),
        encoder(scope("encoder"), settings.encoder_shape(first_tag, sizes.languages, f)),
        E_y(scope("decoder.embedding"), V, settings.embedding_size),
        cells(scope("decoder"), settings.embedding_size + f, settings.decoder().layers,
              settings.decoder_cell_shape(), settings.dropout),
        W_h(scope("joint.source"), settings.source_size(), settings.output_size(), Bias::no),
        W_s(scope("joint.state"), n, settings.output_size(), Bias{settings.bias}),
        W_a(scope("actions"), settings.output_size(), 2 * V, Bias{settings.bias}),
        drop_embedding(scope("decoder.embedding"), settings.dropout),
        drop_source(scope("joint.source"), settings.output_dropout ? settings.dropout : 0),
        drop_state(scope("joint.state"), settings.output_dropout ? settings.dropout : 0) {
    if (f > 0) E_f.emplace(scope("tags"), sizes.tags, f);
    if (f == 0) cells[0].reads(scope("decoder"), E_y);
    if (copies) E_m.emplace(scope("joint.match"), kLongestMatch + 1, settings.output_size());
  }

  // h_i is the encoder's state at place i. The tags are a set, so their vectors are added up.
  Encoding encode(Context& cx, std::span<const EncoderInput> sources) const override {
    auto words = std::make_shared<std::vector<Word>>();
    std::vector<EncoderInput> letters;
    std::vector<int32_t> tags, owners, seeds;
    for (EncoderInput source : sources) {
      Word& word = words->emplace_back(Word{static_cast<int>(seeds.size())});
      for (const Token token : source.tokens) {
        if (token < first_tag) continue;
        tags.push_back(token - first_tag);
        owners.push_back(static_cast<int32_t>(letters.size()));
        ++word.tags;
      }
      source.tokens = source.tokens.first(source.tokens.size() - word.tags);
      if (copies) word.copies.assign(source.copies.begin(), source.copies.end());
      word.copies.resize(source.tokens.size(), -1);
      source.copies = {};
      letters.push_back(source);
      for (int i = 0; i < word.places(); ++i) seeds.push_back(row_seed(source.example, i));
    }
    const auto count = static_cast<int>(sources.size());
    auto recurrent = std::make_unique<RecurrentState>();
    if (E_f) {
      recurrent->context =
          tags.empty() ? zeros(cx, count, f)
                       : sum_groups(cx, (*E_f)(cx, cx.indices(tags)), cx.indices(owners), count);
    }
    Memory memory = encoder(cx, letters, recurrent->context).memory;
    memory.keys = W_h(cx, drop_source(cx, memory.states, cx.indices(seeds)));
    for (int l = 0; l < cells.size(); ++l)
      recurrent->layers.push_back(cells[l].state_of(cx, zeros(cx, count, n)));

    auto state = std::make_unique<TransducerState>();
    state->recurrent = std::move(recurrent);
    for (const Word& word : *words) state->rows.push_back({&word, Pointer(word.places())});
    state->words = std::move(words);
    return {memory, std::move(state)};
  }

  // s_t = f(s_{t-1}, [E_y y_{t-1}; tags]): Graves's prediction network, section 2.1.
  Decoding decode(Context& cx, const Memory& /*source*/, const TargetSteps& target,
                  DecoderState& own) const override {
    RecurrentState& state = RecurrentState::of(*TransducerState::of(own).recurrent);
    std::vector<int32_t> known = download<int32_t>(target.tokens), rows;
    for (int32_t& token : known) token = Network::as_input(token);
    for (const Step& t : target.steps) {
      for (int r = 0; r < t.rows; ++r) rows.push_back(r);
    }
    const Tensor tokens = cx.indices(known);
    Var y = E_y(cx, tokens);
    if (E_f) y = join(cx, y, gather(cx, state.context, cx.indices(rows)));
    const PreActivation embedded =
        cells[0].project(cx, drop_embedding(cx, y, target.seeds), tokens);
    std::vector<Var> s;
    time_loop(cx, target.steps, [&](const Step& t) {
      state.keep_first_rows(t.rows);
      cells.step(cx, t.of(embedded), state.layers, StepSeeds(target.seeds, t));
      s.push_back(state.top());
    });
    return {W_s(cx, drop_state(cx, stack(cx, s), target.seeds))};
  }

  Tensor loss(Context& cx, Decoding& decoding, const Memory& source, const TargetSteps& target,
              DecoderState& own, const Answers& answers) const override {
    TransducerState& state = TransducerState::of(own);
    const std::vector<int32_t> tokens = download<int32_t>(answers.tokens);
    // Scoring keeps no layer, since a long pair has very many cells.
    Context scratch(cx.backend());
    std::vector<std::shared_ptr<const Layer>> layers;
    std::vector<OnHost> gradients;
    std::vector<std::vector<EditStep>> paths(state.rows.size());
    std::vector<double> losses;
    for (const Step& t : target.steps) {
      state.rows.erase(state.rows.begin() + t.rows, state.rows.end());
      scratch.begin_inference();
      act(cx.recording() ? cx : scratch, t.of(decoding.output), source, state);
      if (cx.recording()) {
        layers.push_back(state.layer);
        gradients.emplace_back(state.layer->logits.grad);
      }
      PointerRows pointers;
      for (int r = 0; auto& [word, pointer, first_cell] : state.rows) {
        EditStep step{.cells = state.layer->of(first_cell, *word),
                      .places = {pointer.places().begin(), pointer.places().end()},
                      .token = tokens[t.first_row + r]};
        std::vector<double> where;
        step.log_probability = pointer.write(step.cells, step.token, &where);
        losses.insert(losses.end(), 2, -step.log_probability);
        pointers.add(*word, std::move(where));
        if (cx.recording()) {
          step.gradient = gradients.back().tensor().slice_rows(first_cell, word->places());
          paths[r].push_back(std::move(step));
        }
        ++r;
      }
      decoding.attention.push_back(std::move(pointers).upload_to(cx));
    }
    for (size_t r = 0; cx.recording() && r < paths.size(); ++r)
      set_edit_gradient(paths[r], answers.how.gradient_scale, answers.how.smoothing);
    for (const OnHost& gradient : gradients) gradient.send_back();
    const Tensor result = cx.tensor(answers.tokens.rows, 2);
    upload<double>(result, losses);
    return result;
  }

  Tensor logits(Context& cx, Decoding& decoding, const Memory& source, const TargetSteps& target,
                DecoderState& own, std::span<const SubsetRows> /*parts*/) const override {
    TransducerState& state = TransducerState::of(own);
    if (state.layer) {
      PointerRows pointers;
      const std::vector<int32_t> written = download<int32_t>(target.tokens);
      for (int r = 0; auto& [word, pointer, first_cell] : state.rows) {
        std::vector<double> where;
        pointer.write(state.layer->of(first_cell, *word), written[r++],
                      target.wants_foresight ? &where : nullptr);
        if (target.wants_foresight) pointers.add(*word, std::move(where));
      }
      if (target.wants_foresight) decoding.foresight.push_back(std::move(pointers).upload_to(cx));
    }
    if (target.wants_foresight) decoding.attention.push_back(at_the_end(cx, state.rows));
    act(cx, decoding.output, source, state);

    const size_t width = copies ? round_up(V + source.longest, kColumnStep) : V;
    std::vector<double> scores(state.rows.size() * width);
    for (size_t r = 0; const auto& [word, pointer, first_cell] : state.rows)
      pointer.predict(state.layer->of(first_cell, *word), {&scores[width * r++], width});
    const Tensor result = cx.tensor(decoding.output.rows(), static_cast<int>(width));
    upload<double>(result, scores);
    return result;
  }

  const Readout* readout() const override { return nullptr; }
  // It must know what it copied.
  Token as_input(Token token) const override { return token; }
  bool reads_eos() const override { return true; }
  int alignment_offset() const override { return 0; }

 private:
  // p(action | t, i) = softmax(W_a tanh(W_s s_t + W_h h_i + E_m m_ti)), for every place i of each
  // row. m_ti says how far the output matches the letters before the pointer. It stands for the
  // actions that a decoder of Makarov and Clematide's would have read.
  void act(Context& cx, Var projected, const Memory& source, TransducerState& state) const {
    std::vector<int32_t> rows, places, matches, ends, uncopied;
    for (int r = 0; auto& [word, pointer, first_cell] : state.rows) {
      first_cell = static_cast<int>(rows.size());
      for (int i = 0; i < word->places(); ++i) {
        if (i + 1 == word->places()) {
          ends.push_back(first_cell + i);
        } else if (word->copies[i] < 0) {
          uncopied.push_back(first_cell + i);
        }
        rows.push_back(r);
        places.push_back(word->first_row + i);
        matches.push_back(std::min(pointer.matches()[i], kLongestMatch));
      }
      ++r;
    }
    PreActivation u = gathered_sum(cx, {}, projected, cx.indices(rows));
    u = gathered_sum(cx, u, source.keys, cx.indices(places));
    if (E_m) u = gathered_sum(cx, u, {E_m->table().value, E_m->table().grad}, cx.indices(matches));
    const Var logits = W_a(cx, tanh(cx, u));  // [cells, 2V]

    rule_out(cx, logits.value.slice_cols(V, V), ends);
    rule_out(cx, logits.value.slice_cols(V, 1), uncopied);
    cx.backend().softmax->log_softmax(logits.value);
    state.layer = std::make_shared<Layer>(Layer{logits, OnHost(logits.value)});
    for (auto& [word, pointer, first_cell] : state.rows)
      pointer.delete_letters(state.layer->of(first_cell, *word));
  }

  static void rule_out(Context& cx, Tensor logits, std::span<const int32_t> rows) {
    if (rows.empty()) return;
    const Tensor impossible = cx.tensor(1, logits.cols);
    upload<double>(impossible, std::vector<double>(logits.cols, kImpossible));
    cx.backend().rows->scatter_add(logits, impossible.repeated(static_cast<int>(rows.size())),
                                   cx.indices(rows));
  }

  int n, V;
  Token first_tag;
  int f;  // the size of the tags' vector, or 0
  bool copies;
  RecurrentEncoder encoder;
  Embedding E_y;
  CellStack cells;
  Linear W_h, W_s, W_a;
  std::optional<Embedding> E_f, E_m;
  Dropout drop_embedding, drop_source, drop_state;
};

}  // namespace

std::unique_ptr<Network> make_transducer(const NetworkSettings& settings, VocabularySizes sizes,
                                         const Member& member) {
  return std::make_unique<Transducer>(settings, sizes, member);
}

}  // namespace regard
