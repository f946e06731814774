#include "search/pair_scorer.h"

#include <fmt/format.h>

#include "search/beam_search.h"
#include "search/scoring.h"

namespace regard {

void ScoringSettings::declare(SettingList& list) {
  list.group("Scoring");
  list.add("length-penalty", length_penalty, {0, 10},
           "Divide each log-probability by the target's length to this power");
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "Source tokens that are read; by default as many as in translating");
  list.add("max-output-length", max_output_length, {1, kMostTokens},
           "A longer target gets a warning and a blank line");
  list.add("batch-size", batch_size, {1, 10000}, "Pairs scored together");
}

PairScorer::PairScorer(Backend& backend, const ModelFile& model, const ScoringSettings& settings)
    : model_(&model), settings_(settings), context_(backend) {
  if (settings.max_input_length > 0) return;
  settings_.max_input_length = read_settings<SearchDefaults>(model.search).max_input_length;
}

PairScorer::Pair PairScorer::read(std::string_view source, std::string_view target) const {
  const Codec codec = model_->codec();
  Pair pair{codec.read(source, settings_.max_input_length)};
  pair.target = codec.read_target(target, pair.source);
  if (std::ssize(pair.target) > settings_.max_output_length) {
    return {.warning = fmt::format(
                "the target has {} tokens, so it was not scored; raise --max-output-length",
                pair.target.size())};
  }
  if (pair.source.tokens.empty() && !pair.target.empty()) {
    pair.warning = "the source is empty, so the pair has no score";
  }
  if (pair.source.was_cut) {
    pair.warning =
        fmt::format("only the first {} tokens of the source were read; raise --max-input-length",
                    settings_.max_input_length);
  }
  pair.oov = oov_report_of(pair.source, *model_);
  return pair;
}

std::vector<std::optional<double>> PairScorer::operator()(std::span<const Pair* const> pairs) {
  std::vector<Example> examples(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    examples[i] = {pairs[i]->source.tokens, pairs[i]->target, 0, pairs[i]->source.copies};
  }
  const std::vector<double> totals =
      log_probabilities(context_, *model_->network, examples, settings_.batch_size);
  std::vector<std::optional<double>> scores(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i]->source.tokens.empty()) continue;
    scores[i] = normalized_score(totals[i], pairs[i]->target.size(), settings_.length_penalty);
  }
  return scores;
}

}  // namespace regard
