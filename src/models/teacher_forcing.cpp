#include "models/teacher_forcing.h"

#include <algorithm>
#include <cmath>

namespace regard {

AttentionRows::AttentionRows(const AttentionWeights& step, int first_row, int rows)
    : width_(step.weights.cols),
      extents_(download<int>(step.extents.slice_rows(first_row, rows))),
      weights_(download<double>(step.weights.slice_rows(first_row, rows))),
      u_(download<double>(step.u.value.slice_rows(first_row, rows))) {}

AttentionRow AttentionRows::operator[](size_t row) const {
  const double* first = &weights_[row * width_];
  return {extents_[2 * row],
          {first, first + extents_[2 * row + 1]},
          u_.empty() ? std::nullopt : std::optional(1 / (1 + std::exp(-u_[row])))};
}

AttentionRow mean_attention(std::span<const AttentionRow* const> rows) {
  if (rows.size() == 1) return *rows.front();
  AttentionRow mean{rows.front()->start};
  for (const AttentionRow* row : rows) mean.start = std::min(mean.start, row->start);
  for (const AttentionRow* row : rows) {
    const size_t shift = row->start - mean.start;
    mean.weights.resize(std::max(mean.weights.size(), shift + row->weights.size()));
    for (size_t i = 0; i < row->weights.size(); ++i) {
      mean.weights[shift + i] += row->weights[i] / static_cast<double>(rows.size());
    }
  }
  return mean;
}

std::vector<AttentionRow> mean_of_members(std::vector<std::vector<AttentionRow>> members) {
  std::vector<AttentionRow>& mean = members.front();
  std::vector<const AttentionRow*> rows(members.size());
  for (size_t r = 0; members.size() > 1 && r < mean.size(); ++r) {
    for (size_t m = 0; m < members.size(); ++m) rows[m] = &members[m][r];
    mean[r] = mean_attention(rows);
  }
  return std::move(mean);
}

TeacherForcing::TeacherForcing(Context& cx, const Network& network,
                               std::span<const Example> examples, CrossEntropy how,
                               SampledSoftmax* sampled) {
  for (const Example& example : examples) lengths_.push_back(example.target.size() + 1);
  order_ = longest_first(lengths_);
  std::sort(lengths_.rbegin(), lengths_.rend());
  steps_ = time_steps(lengths_);

  std::vector<EncoderInput> sources;
  sources.reserve(examples.size());
  for (const int i : order_) sources.push_back(examples[i].encoder_input());
  std::vector<int32_t> sentences;
  std::vector<int32_t> inputs;
  std::vector<int32_t> answers;
  std::vector<int32_t> seeds;
  for (const Step& step : steps_) {
    const size_t t = step.position;
    for (int r = 0; r < step.rows; ++r) {
      const Example& example = examples[order_[r]];
      sentences.push_back(r);
      inputs.push_back(t == 0 ? kEos : network.as_input(example.target[t - 1]));
      answers.push_back(t == example.target.size() ? kEos : example.target[t]);
      seeds.push_back(row_seed(example.id, step.position));
    }
  }

  std::vector<std::vector<int32_t>> copies;
  if (sampled != nullptr) {
    const Readout& readout = *network.readout();
    const Candidates& candidates = sampled->candidates;
    readout.narrow(cx, sampled->layer, candidates, static_cast<int>(candidates.tokens.size()));
    answers = candidates.columns_of(answers, readout.vocabulary());
    for (EncoderInput& source : sources) {
      source.copies =
          copies.emplace_back(candidates.columns_of(source.copies, readout.vocabulary()));
    }
  }

  const bool is_guided =
      std::ranges::any_of(examples, [](const Example& e) { return !e.links.empty(); });
  const Encoding encoding = network.encode(cx, sources);
  const TargetSteps target{.steps = steps_,
                           .tokens = cx.indices(inputs),
                           .seeds = cx.indices(seeds),
                           .sentences = cx.indices(sentences),
                           .wants_foresight = is_guided || !cx.recording()};
  Decoding decoding = network.decode(cx, encoding.memory, target, *encoding.state);
  losses_ =
      network.loss(cx, decoding, encoding.memory, target, *encoding.state,
                   {cx.indices(answers), how, sampled != nullptr ? &sampled->layer : nullptr});
  attention_ = std::move(decoding.attention);
  foresight_ = std::move(decoding.foresight);
  heads_ = {encoding.heads, decoding.own_heads, decoding.source_heads};
}

std::vector<double> TeacherForcing::log_probabilities(std::span<const double> losses) const {
  std::vector<double> totals(order_.size());
  for (const Step& step : steps_) {
    for (int r = 0; r < step.rows; ++r) totals[order_[r]] -= losses[step.first_row + r];
  }
  return totals;
}

std::vector<AttentionRow> TeacherForcing::attention(int example) const {
  const auto row =
      static_cast<int>(std::find(order_.begin(), order_.end(), example) - order_.begin());
  std::vector<AttentionRow> rows;
  for (size_t t = 0; t < attention_.size() && row < steps_[t].rows; ++t) {
    const bool is_foreseen = t < foresight_.size() && row < steps_[t + 1].rows;
    rows.push_back(AttentionRows((is_foreseen ? foresight_ : attention_)[t], row, 1)[0]);
  }
  return rows;
}

}  // namespace regard
