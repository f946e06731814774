#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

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
    }
    history_.push_back({std::move(next)});
  }

  std::vector<std::vector<TokenPath>> results(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (Finished& finished : finished_[i]) results[i].push_back(std::move(finished.hypothesis));
    std::stable_sort(results[i].begin(), results[i].end(),
                     [](const TokenPath& a, const TokenPath& b) { return a.score > b.score; });
  }
  return results;
}

void BeamSearch::encode(std::span<const SearchInput> inputs) {
  source_context_.begin_inference();
  encodings_.clear();
  for (size_t n = 0; n < networks_.size(); ++n) {
    std::vector<EncoderInput> sources;
    std::vector<std::vector<Token>> columns;
    for (const SearchInput& input : inputs) {
      EncoderInput& source =
          sources.emplace_back(EncoderInput{.tokens = input.sources[n].tokens,
                                            .copies = input.sources[n].copies,
                                            .features = input.sources[n].features});
      if (input.shortlist.tokens.empty()) continue;
      source.copies = columns.emplace_back(
          input.shortlist.columns_of(source.copies, networks_[n]->vocabulary()));
    }
    for (const Network* member : networks_[n]->members())
      encodings_.push_back(member->encode(source_context_, sources));
  }
  finished_.assign(inputs.size(), {});
  history_.assign(1, {});
  for (int i = 0; i < std::ssize(inputs); ++i) history_[0].nodes.push_back({i, i});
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
    std::vector<std::vector<AttentionRow>> attention, foresight;
    for (const Network* member : network->members()) {
      auto& [memory, state] = encodings_[m];
      state = state->select(cx, parents);
      Decoding decoding = member->decode(cx, memory, step, *state);
      logits.push_back(member->logits(cx, decoding, memory, step, *state, narrow_rows(m++)));
      if (!options_.keep_attention) continue;
      std::vector<AttentionRow>& kept = attention.emplace_back();
      if (!decoding.foresight.empty() && !options_.keep_eos_attention) {
        kept.resize(rows);  // foresight gives every other row
      } else if (!decoding.attention.empty()) {
        kept = read_attention(decoding.attention.front(), 0, rows);
      }
      std::vector<AttentionRow>& again = foresight.emplace_back();
      if (!decoding.foresight.empty()) again = read_attention(decoding.foresight.front(), 0, rows);
    }
    const int columns = logits.front().cols;
    network_logits.push_back(mix(cx, std::move(logits), columns, Mixture::probabilities));
    if (!options_.keep_attention) continue;
    layer.attention.push_back(mean_of_members(std::move(attention)));
    layer.foresight.push_back(mean_of_members(std::move(foresight)));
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

void BeamSearch::finish(const BeamNode& ended, const SearchInput& input) {
  TokenPath found{.log_probability = ended.log_probability};
  found.attention.resize(history_.back().attention.size());
  int row = ended.parent;
  for (size_t t = history_.size(); t-- > 0;) {
    const BeamStep& layer = history_[t];
    for (size_t n = 0; n < found.attention.size(); ++n) {
      std::vector<AttentionRow>& rows = found.attention[n];
      // The step after this one may have given this one's row already, with foresight.
      if (!layer.attention[n].empty() && rows.size() < history_.size() - t)
        rows.push_back(layer.attention[n][row]);
      if (!layer.foresight[n].empty()) rows.push_back(layer.foresight[n][row]);
    }
    found.tokens.push_back(layer.nodes[row].token);
    row = layer.nodes[row].parent;
  }
  found.tokens.pop_back();  // the EOS that the decoder started from
  std::reverse(found.tokens.begin(), found.tokens.end());
  for (auto& rows : found.attention) std::reverse(rows.begin(), rows.end());
  found.score =
      normalized_score(found.log_probability, found.tokens.size(), options_.length_penalty);

  std::vector<Finished>& finished = finished_[ended.sentence];
  std::string text = options_.text_of ? options_.text_of(found.tokens, input) : "";
  const auto twin = std::find_if(finished.begin(), finished.end(), [&](const Finished& other) {
    return options_.text_of && other.text == text;
  });
  if (twin == finished.end()) {
    finished.push_back({std::move(text), std::move(found)});
  } else if (found.score > twin->hypothesis.score) {
    twin->hypothesis = std::move(found);
  }
}

}  // namespace regard
