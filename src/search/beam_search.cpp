#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/minimum_risk.h"

namespace regard {
namespace {

// It spoils the parts, and leaves the result in the first.
Tensor mix(Context& cx, std::vector<Tensor> parts, int columns, Mixture mixture) {
  if (parts.size() == 1) return parts.front();
  for (Tensor& logits : parts) {
    cx.backend().softmax->log_softmax(logits);
    logits = logits.slice_cols(0, columns);
  }
  cx.backend().softmax->mix(parts.front(), parts, mixture);
  return parts.front();
}

Siblings find_siblings(Context& cx, std::span<const BeamNode> nodes) {
  std::vector<int32_t> eldest, places;
  std::vector<int32_t> place_of(std::ranges::max(nodes, {}, &BeamNode::parent).parent + 1, -1);
  for (int32_t row = 0; const BeamNode& node : nodes) {
    if (place_of[node.parent] < 0) {
      place_of[node.parent] = static_cast<int32_t>(eldest.size());
      eldest.push_back(row);
    }
    places.push_back(place_of[node.parent]);
    ++row;
  }
  return {cx.indices(eldest), cx.indices(places)};
}

}  // namespace

double normalized_score(double log_probability, size_t tokens, double length_penalty) {
  return log_probability / std::pow(static_cast<double>(tokens + 1), length_penalty);
}

BeamSearch::BeamSearch(Backend& backend, std::vector<const Network*> networks, BeamOptions options)
    : networks_(std::move(networks)),
      options_(std::move(options)),
      policy_(make_step_policy(options_)),
      source_context_(backend),
      step_contexts_{Context(backend), Context(backend)} {}

std::vector<std::vector<TokenPath>> BeamSearch::operator()(std::span<const SearchInput> inputs) {
  encode(inputs);
  narrow(inputs);
  while (!history_.back().nodes.empty()) {
    const int length = static_cast<int>(history_.size()) - 1;
    Context& cx = step_contexts_[length % 2];
    cx.begin_inference();
    std::vector<Tensor> member_logits = decode(cx, inputs);
    const auto timer = cx.operation("softmax and top k");
    const Tensor logits = combine(cx, std::move(member_logits));
    std::vector<BeamNode> next;
    for (const auto& candidates :
         policy_->expand(cx, logits, history_.back().nodes, inputs, length)) {
      int live = 0;
      for (const BeamNode& candidate : candidates) {
        if (std::ssize(finished_[candidate.sentence]) + live == options_.beam_size) break;
        if (candidate.token == kEos) {
          finish(candidate, inputs[candidate.sentence]);
        } else {
          next.push_back(candidate);
          ++live;
        }
      }
      if (live > 0 && is_decided(std::span(next).last(live), inputs[next.back().sentence]))
        next.resize(next.size() - live);
    }
    history_.push_back({std::move(next)});
  }

  std::vector<std::vector<TokenPath>> results(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) results[i] = rank(finished_[i], inputs[i]);
  return results;
}

void BeamSearch::encode(std::span<const SearchInput> inputs) {
  source_context_.begin_inference();
  encodings_.clear();
  for (size_t n = 0; n < networks_.size(); ++n) {
    std::vector<EncoderInput> sources;
    std::vector<std::vector<Token>> columns;
    for (const SearchInput& input : inputs) {
      EncoderInput& source = sources.emplace_back(Example::of(input.sources[n]).encoder_input());
      if (input.shortlist.tokens.empty()) continue;
      source.copies = columns.emplace_back(
          input.shortlist.columns_of(source.copies, networks_[n]->vocabulary()));
    }
    for (const Network* member : networks_[n]->members())
      encodings_.push_back(member->encode(source_context_, sources));
  }
  finished_.assign(inputs.size(), {});
  history_.assign(1, {});
  for (int i = 0; i < std::ssize(inputs); ++i)
    history_[0].nodes.push_back({.sentence = i, .parent = i, .draws = options_.beam_size});
}

void BeamSearch::narrow(std::span<const SearchInput> inputs) {
  size_t longest = 0;
  for (const SearchInput& input : inputs)
    longest = std::max(longest, input.shortlist.tokens.size());
  shortlists_.resize(longest > 0 ? encodings_.size() : 0);
  if (shortlists_.empty()) return;
  const int width = round_up(static_cast<int>(longest), kColumnStep);
  for (size_t m = 0; const Network* network : networks_) {
    for (const Network* member : network->members()) {
      std::vector<VocabSubset>& layers = shortlists_[m++];
      layers.resize(inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i)
        member->readout()->narrow(source_context_, layers[i], inputs[i].shortlist, width);
    }
  }
}

std::vector<SubsetRows> BeamSearch::narrow_rows(size_t member) const {
  std::vector<SubsetRows> parts;
  if (shortlists_.empty()) return parts;
  for (const BeamNode& node : history_.back().nodes) {
    const VocabSubset* layer = &shortlists_[member][node.sentence];
    if (parts.empty() || parts.back().layer != layer) parts.push_back({0, layer});
    ++parts.back().rows;
  }
  return parts;
}

std::vector<Tensor> BeamSearch::decode(Context& cx, std::span<const SearchInput> inputs) {
  const int position = static_cast<int>(history_.size()) - 1;
  BeamStep& layer = history_.back();
  const int rows = static_cast<int>(layer.nodes.size());

  const auto column = [&](const auto& of) {
    std::vector<int32_t> values(rows);
    std::ranges::transform(layer.nodes, values.begin(), of);
    return cx.indices(values);
  };
  const auto seed = [&](const BeamNode& node) {
    const FeatureMap* picture = inputs[node.sentence].sources[0].features;
    return row_seed(Random(options_.seed).at(picture != nullptr ? picture->key : 0).bits(),
                    position);
  };
  const Tensor parents = column(&BeamNode::parent);
  // Even where no two rows have one parent, or a line's rounding would depend on its neighbours.
  if (options_.beam_size > 1 && !options_.sampling && !cx.backend().device)
    cx.siblings = find_siblings(cx, layer.nodes);
  TargetSteps step{
      .steps = {{position, 0, rows}},
      .seeds = options_.look == HardAttentionMode::expectation ? Tensor{} : column(seed),
      .sentences = column(&BeamNode::sentence),
      .look = options_.look,
      .wants_foresight = options_.keep_attention};

  std::vector<Tensor> network_logits;
  for (size_t m = 0; const Network* network : networks_) {
    step.tokens = column([&](const BeamNode& node) { return network->as_input(node.token); });
    std::vector<Tensor> logits;
    for (const Network* member : network->members()) {
      auto& [memory, state, heads] = encodings_[m];
      state = state->select(cx, parents);
      Decoding decoding = member->decode(cx, memory, step, *state);
      logits.push_back(member->logits(cx, decoding, memory, step, *state, narrow_rows(m++)));
      if (!options_.keep_attention) continue;
      const auto keep = [&](std::span<const AttentionWeights> steps) {
        return steps.empty() ? AttentionRows() : AttentionRows(steps.front(), 0, rows);
      };
      layer.foresight.push_back(keep(decoding.foresight));
      // Foresight gives every row but the last.
      const bool is_needed = decoding.foresight.empty() || options_.keep_eos_attention;
      layer.attention.push_back(is_needed ? keep(decoding.attention) : AttentionRows());
    }
    const int columns = logits.front().cols;
    network_logits.push_back(mix(cx, std::move(logits), columns, Mixture::probabilities));
  }
  return network_logits;
}

// Logits for one network, or the ensemble's.
Tensor BeamSearch::combine(Context& cx, std::vector<Tensor> member_logits) const {
  int columns = std::ranges::min(member_logits, {}, &Tensor::cols).cols;
  if (!options_.shares_extended_vocab && shortlists_.empty())
    columns = networks_.front()->vocabulary();
  return mix(cx, std::move(member_logits), columns, options_.mixture);
}

// A token never raises a log-probability, so a hypothesis does best to reach the length limit with
// the one that it has. They go all together or not at all, since each that ends narrows the beam.
bool BeamSearch::is_decided(std::span<const BeamNode> live, const SearchInput& input) const {
  if (!input.wants_best_alone || options_.sampling) return false;
  const double likeliest = std::ranges::max(live, {}, &BeamNode::log_probability).log_probability;
  const double hope = normalized_score(likeliest, input.max_length, options_.length_penalty);
  return std::ranges::any_of(finished_[live.front().sentence],
                             [&](const Finished& each) { return each.hypothesis.score > hope; });
}

void BeamSearch::finish(const BeamNode& ended, const SearchInput& input) {
  Finished found{.last_row = ended.parent, .draws = ended.draws};
  TokenPath& path = found.hypothesis;
  path.tokens.resize(history_.size() - 1);
  for (size_t t = path.tokens.size(), row = ended.parent; t > 0; --t) {
    path.tokens[t - 1] = history_[t].nodes[row].token;
    row = history_[t].nodes[row].parent;
  }
  path.log_probability = ended.log_probability;
  path.score = normalized_score(path.log_probability, path.tokens.size(), options_.length_penalty);

  std::vector<Finished>& finished = finished_[ended.sentence];
  if (options_.text_of) found.text = options_.text_of(path.tokens, input);
  const auto twin = std::ranges::find(finished, found.text, &Finished::text);
  if (!options_.text_of || twin == finished.end()) return finished.push_back(std::move(found));
  found.draws = twin->draws += found.draws;
  if (path.score > twin->hypothesis.score) *twin = std::move(found);
}

std::vector<TokenPath> BeamSearch::rank(std::vector<Finished>& finished,
                                        const SearchInput& input) const {
  const auto sort = [&] {
    std::ranges::stable_sort(finished, std::greater(),
                             [](const Finished& each) { return each.hypothesis.score; });
  };
  sort();
  if (options_.sampling && options_.sampling->by_risk) {
    std::vector<DrawnText> texts;
    texts.reserve(finished.size());
    for (const Finished& each : finished) texts.push_back({each.text, each.draws});
    for (size_t i = 0; const double chrf : expected_chrf(texts))
      finished[i++].hypothesis.score = chrf;
    sort();
  }
  std::vector<TokenPath> paths;
  for (Finished& each : finished) {
    const bool is_attended = options_.keep_attention && (paths.empty() || !input.wants_best_alone);
    for (size_t n = 0, first = 0; is_attended && n < networks_.size(); ++n) {
      const size_t end = first + networks_[n]->members().size();
      each.hypothesis.attention.push_back(trace_attention(each, std::exchange(first, end), end));
    }
    paths.push_back(std::move(each.hypothesis));
  }
  return paths;
}

std::vector<AttentionRow> BeamSearch::trace_attention(const Finished& finished, size_t first,
                                                      size_t end) const {
  const size_t steps = finished.hypothesis.tokens.size() + 1;
  if (history_[0].attention[first].empty()) return {};
  std::vector<std::vector<AttentionRow>> members;
  for (size_t m = first; m < end; ++m) {
    std::vector<AttentionRow>& rows = members.emplace_back(steps);
    bool is_foreseen = false;
    for (size_t t = steps, row = finished.last_row; t-- > 0; row = history_[t].nodes[row].parent) {
      const BeamStep& layer = history_[t];
      if (!is_foreseen && !layer.attention[m].empty()) rows[t] = layer.attention[m][row];
      is_foreseen = !layer.foresight[m].empty();
      if (is_foreseen) rows[t - 1] = layer.foresight[m][row];
    }
  }
  return mean_of_members(std::move(members));
}

}  // namespace regard
