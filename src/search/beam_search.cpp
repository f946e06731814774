#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace regard {

double normalized_score(double log_probability, size_t tokens, double length_penalty) {
  return log_probability / std::pow(static_cast<double>(tokens + 1), length_penalty);
}

BeamSearch::BeamSearch(Backend& backend, std::vector<const Network*> networks, BeamOptions options)
    : networks_(std::move(networks)),
      options_(std::move(options)),
      source_context_(backend),
      step_contexts_{Context(backend), Context(backend)} {}

std::vector<std::vector<TokenPath>> BeamSearch::operator()(std::span<const SearchInput> inputs) {
  encode(inputs);
  narrow(inputs);
  while (!history_.back().nodes.empty()) {
    const Choices choices = predict(inputs);
    const std::vector<Node>& live = history_.back().nodes;
    std::vector<Node> next;
    for (int first = 0, end = 0; first < std::ssize(live); first = end) {
      while (end < std::ssize(live) && live[end].sentence == live[first].sentence) ++end;
      extend(inputs[live[first].sentence], first, end, choices, next);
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
    std::vector<Sequence> sources;
    std::vector<std::vector<Token>> columns;
    for (const SearchInput& input : inputs) {
      Sequence& source = sources.emplace_back(Sequence{.tokens = input.sources[n].tokens,
                                                       .copies = input.sources[n].copies,
                                                       .grid = input.sources[n].grid});
      if (input.shortlist.tokens.empty()) continue;
      source.copies = columns.emplace_back(
          input.shortlist.columns_of(source.copies, networks_[n]->readout().vocabulary()));
    }
    encodings_.push_back(networks_[n]->encode(source_context_, sources));
  }
  finished_.assign(inputs.size(), {});
  history_.assign(1, {});
  for (int i = 0; i < std::ssize(inputs); ++i) history_[0].nodes.push_back({i, i});
}

void BeamSearch::narrow(std::span<const SearchInput> inputs) {
  size_t longest = 0;
  for (const SearchInput& input : inputs)
    longest = std::max(longest, input.shortlist.tokens.size());
  shortlists_.resize(longest > 0 ? networks_.size() : 0);
  const int width = round_up(static_cast<int>(longest), kColumnStep);
  for (size_t n = 0; n < shortlists_.size(); ++n) {
    shortlists_[n].resize(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      networks_[n]->readout().narrow(source_context_, shortlists_[n][i], inputs[i].shortlist,
                                     width);
    }
  }
}

std::vector<SubsetRows> BeamSearch::narrow_rows(size_t network) const {
  std::vector<SubsetRows> parts;
  if (shortlists_.empty()) return parts;
  for (const Node& node : history_.back().nodes) {
    const VocabSubset* layer = &shortlists_[network][node.sentence];
    if (parts.empty() || parts.back().layer != layer) parts.push_back({0, layer});
    ++parts.back().rows;
  }
  return parts;
}

BeamSearch::Choices BeamSearch::predict(std::span<const SearchInput> inputs) {
  const int position = static_cast<int>(history_.size()) - 1;
  BeamStep& layer = history_.back();
  const int rows = static_cast<int>(layer.nodes.size());
  Context& cx = step_contexts_[position % 2];
  cx.begin_inference();
  const auto column = [&](const auto& of) {
    std::vector<int32_t> values(rows);
    std::ranges::transform(layer.nodes, values.begin(), of);
    return cx.indices(values);
  };
  const auto key = [&](const Node& node) {
    return row_key(Random(options_.seed).at(inputs[node.sentence].sources[0].tokens[0]).bits(),
                   position);
  };
  const Tensor parents = column(&Node::parent);
  const TargetSteps step{
      .steps = {{position, 0, rows}},
      .tokens = column([&](const Node& node) { return networks_.front()->as_input(node.token); }),
      .keys = options_.look == HardAttentionMode::expectation ? Tensor{} : column(key),
      .sentences = column(&Node::sentence),
      .look = options_.look};

  std::vector<Tensor> member_logits;
  for (size_t n = 0; n < networks_.size(); ++n) {
    auto& [memory, state] = encodings_[n];
    Decoding decoding = networks_[n]->decode(cx, memory, step, state.select(cx, parents));
    state = std::move(decoding.state);
    member_logits.push_back(networks_[n]->readout().logits(cx, decoding.output, memory,
                                                           step.sentences, narrow_rows(n)));
    if (!options_.keep_attention) continue;
    std::vector<AttentionRow>& kept = layer.attention.emplace_back();
    if (!decoding.attention.empty()) kept = read_attention(decoding.attention.front(), 0, rows);
  }
  const auto timer = cx.operation("softmax and top k");
  return choose(cx, combine(cx, std::move(member_logits)), inputs);
}

// Logits for one network, or the ensemble's.
Tensor BeamSearch::combine(Context& cx, std::vector<Tensor> member_logits) const {
  if (member_logits.size() == 1) return member_logits.front();
  int columns = std::ranges::min(member_logits, {}, &Tensor::cols).cols;
  if (!options_.extended_vocab && shortlists_.empty())
    columns = networks_.front()->readout().vocabulary();
  for (Tensor& logits : member_logits) {
    cx.backend().softmax->log_softmax(logits);
    logits = logits.slice_cols(0, columns);
  }
  cx.backend().softmax->mix(member_logits.front(), member_logits, options_.mixture);
  return member_logits.front();
}

BeamSearch::Choices BeamSearch::choose(Context& cx, Tensor scores,
                                       std::span<const SearchInput> inputs) const {
  const int beam = options_.beam_size;
  const bool bars = !options_.banned.empty() && shortlists_.empty();
  // Whether a row may end depends on its sentence, so EOS is kept out of the contest.
  static_assert(kEos == 0);
  const Tensor best = cx.tensor(scores.rows, beam);
  const Tensor columns = cx.index_tensor(scores.rows, beam);
  cx.backend().softmax->best_of_softmax(best, columns, scores,
                                        bars ? cx.indices(options_.banned) : Tensor{});
  Choices choices{download<double>(scores.slice_cols(0, 1)), download<double>(best),
                  download<Token>(columns)};
  for (size_t i = 0; i < choices.tokens.size(); ++i) {
    Token& token = choices.tokens[i];
    token = choices.scores[i] > kImpossible / 2 ? token + 1 : kEos;
    const std::vector<Token>& listed =
        inputs[history_.back().nodes[i / beam].sentence].shortlist.tokens;
    if (!listed.empty()) token = token < std::ssize(listed) ? listed[token] : kEos;
  }
  return choices;
}

// Chooses among the continuations of one sentence's rows.
void BeamSearch::extend(const SearchInput& input, int first_row, int end_row,
                        const Choices& choices, std::vector<Node>& next) {
  const int length = static_cast<int>(history_.size()) - 1;
  const int sentence = history_.back().nodes[first_row].sentence;
  const size_t beam = options_.beam_size;
  std::vector<Node> candidates;
  for (int r = first_row; r < end_row; ++r) {
    const auto offer = [&](Token token, double log_probability) {
      if (std::isnan(log_probability)) log_probability = -std::numeric_limits<double>::infinity();
      candidates.push_back(
          {sentence, r, token, history_.back().nodes[r].log_probability + log_probability});
    };
    const bool can_grow = length < input.max_length && choices.tokens[r * beam] != kEos;
    if (length >= input.min_length || !can_grow) offer(kEos, choices.end[r]);
    for (size_t i = r * beam; can_grow && i < (r + 1) * beam; ++i) {
      if (choices.tokens[i] != kEos) offer(choices.tokens[i], choices.scores[i]);
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(), [](const Node& a, const Node& b) {
    return a.log_probability > b.log_probability;
  });

  const size_t earlier = next.size();
  for (const Node& candidate : candidates) {
    if (finished_[sentence].size() + next.size() - earlier == beam) break;
    if (candidate.token == kEos) {
      finish(candidate, input);
    } else {
      next.push_back(candidate);
    }
  }
}

void BeamSearch::finish(const Node& ended, const SearchInput& input) {
  TokenPath found{.log_probability = ended.log_probability};
  found.attention.resize(history_.back().attention.size());
  int row = ended.parent;
  for (size_t t = history_.size(); t-- > 0;) {
    const BeamStep& layer = history_[t];
    for (size_t n = 0; n < found.attention.size(); ++n) {
      if (!layer.attention[n].empty()) found.attention[n].push_back(layer.attention[n][row]);
    }
    found.tokens.push_back(layer.nodes[row].token);
    row = layer.nodes[row].parent;
  }
  found.tokens.pop_back();  // the mark that the decoder started from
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
