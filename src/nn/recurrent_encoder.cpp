#include "nn/recurrent_encoder.h"

#include <algorithm>

namespace regard {
namespace {

// The order in which one direction reads the text. Reversal and the backward direction are only
// other orders: every sentence starts at step 0, so no state ever passes through padding.
struct Reading {
  std::vector<Step> steps;
  Tensor from_text;  // for each row of the steps, its row in the text
  Tensor to_text;    // the inverse
  Tensor last_rows;  // for each sentence, the row of its last step
  Tensor tokens;     // for each row of the steps
  Tensor seeds;      // for each row of the first step, the dropout key of its sentence
};

Reading plan_reading(Context& cx, const SourceText& text, const EncoderShape& shape,
                     bool backward) {
  const std::vector<int> order = longest_first(text.lengths);
  std::vector<int> falling(order.size());
  std::transform(order.begin(), order.end(), falling.begin(),
                 [&](int sentence) { return text.lengths[sentence]; });
  std::vector<Step> steps = time_steps(falling);

  std::vector<int32_t> from_text(text.tokens.size());
  std::vector<int32_t> to_text(text.tokens.size());
  std::vector<int32_t> tokens(text.tokens.size());
  std::vector<int32_t> last_rows(order.size());
  std::vector<int32_t> seeds(order.size());
  for (size_t r = 0; r < order.size(); ++r) seeds[r] = text.seeds[text.spans[size_t{2} * order[r]]];
  for (const Step& step : steps) {
    for (int r = 0; r < step.rows; ++r) {
      const size_t sentence = order[r];
      const int words = falling[r] - (shape.eos ? 1 : 0);
      int position = backward ? falling[r] - 1 - step.position : step.position;
      if (shape.reverse_source && position < words) position = words - 1 - position;
      const int text_row = text.spans[2 * sentence] + position;
      from_text[step.first_row + r] = text_row;
      tokens[step.first_row + r] = text.tokens[text_row];
      to_text[text_row] = last_rows[sentence] = step.first_row + r;
    }
  }
  return {std::move(steps),      cx.indices(from_text), cx.indices(to_text),
          cx.indices(last_rows), cx.indices(tokens),    cx.indices(seeds)};
}

struct Sweep {
  Var states;  // in the order of the text
  CellState last;
};

Sweep read(Context& cx, const Cell& cell, Var x, const Reading& reading) {
  const PreActivation gates = cell.project(cx, gather(cx, x, reading.from_text), reading.tokens);
  CellState state = cell.state_of(cx, zeros(cx, reading.last_rows.rows, cell.size()));
  std::vector<Var> h;
  std::vector<Var> m;
  time_loop(cx, reading.steps, [&](const Step& step) {
    state = cell.step(cx, step.of(gates), state.first_rows(step.rows),
                      reading.seeds.slice_rows(0, step.rows));
    h.push_back(state.h);
    m.push_back(state.m);
  });
  const Var all_h = stack(cx, h);
  return {gather(cx, all_h, reading.to_text),
          {gather(cx, all_h, reading.last_rows),
           state.m ? gather(cx, stack(cx, m), reading.last_rows) : Var{}}};
}

// With no tape, only a direction's results must last, and the next can have the rest of its memory.
Sweep read_thriftily(Context& cx, const Cell& cell, Var x, const Reading& reading) {
  if (cx.recording() || cx.backend().device) return read(cx, cell, x, reading);
  const auto room = [&](Tensor rows) { return cx.variable(rows.rows, cell.size()); };
  Sweep kept{room(reading.to_text), {room(reading.last_rows), room(reading.last_rows)}};
  const Arena::Mark start = cx.here();
  const Sweep found = read(cx, cell, x, reading);
  const auto keep = [&](Var& to, Var from) {
    if (from)
      cx.backend().rows->copy(to.value, from.value, Write::assign);
    else
      to = {};
  };
  keep(kept.states, found.states);
  keep(kept.last.h, found.last.h);
  keep(kept.last.m, found.last.m);
  cx.rewind(start);
  return kept;
}

Sweep side_by_side(Context& cx, const Sweep& a, const Sweep& b) {
  return {join(cx, a.states, b.states),
          {join(cx, a.last.h, b.last.h), a.last.m ? join(cx, a.last.m, b.last.m) : Var{}}};
}

}  // namespace

RecurrentEncoder::RecurrentEncoder(const Scope& scope, const EncoderShape& shape)
    : shape_(shape), embedding_(scope / "embedding", shape.vocabulary, shape.embedding_size) {
  for (int l = 0; l < shape.layers; ++l) {
    const int inputs = l == 0 ? shape.embedding_size + shape.condition_size : shape.output_size();
    layers_.push_back(
        {Dropout(scope / l, shape.dropout), make_cell(scope / l / "forward", inputs, shape.cell),
         shape.bidirectional ? make_cell(scope / l / "backward", inputs, shape.cell) : nullptr});
  }
  if (shape.languages > 0)
    languages_.emplace(scope / "languages", shape.languages, shape.embedding_size);
  if (shape.condition_size > 0 || languages_) return;
  layers_[0].forward->reads(scope, embedding_);
  if (shape.bidirectional) layers_[0].backward->reads(scope, embedding_);
}

EncoderOutput RecurrentEncoder::operator()(Context& cx, std::span<const EncoderInput> sentences,
                                           Var condition) const {
  const SourceText text(sentences, shape_.eos);
  const Tensor seeds = cx.indices(text.seeds);
  const Reading onward = plan_reading(cx, text, shape_, false);
  const Reading back = shape_.bidirectional ? plan_reading(cx, text, shape_, true) : Reading{};

  std::vector<CellState> finals;
  Var x = embedding_(cx, cx.indices(text.tokens));
  if (languages_) x = sum(cx, x, (*languages_)(cx, cx.indices(text.languages)));
  if (condition) {
    std::vector<int32_t> owners;
    for (int32_t i = 0; const int length : text.lengths) owners.insert(owners.end(), length, i++);
    x = join(cx, x, gather(cx, condition, cx.indices(owners)));
  }
  for (const Layer& layer : layers_) {
    x = layer.dropout(cx, x, seeds);
    Sweep sweep = read_thriftily(cx, *layer.forward, x, onward);
    if (layer.backward)
      sweep = side_by_side(cx, sweep, read_thriftily(cx, *layer.backward, x, back));
    x = sweep.states;
    finals.push_back(sweep.last);
  }
  return {text.memory(cx, x), std::move(finals)};
}

}  // namespace regard
