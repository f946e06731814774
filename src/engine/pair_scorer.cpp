#include "engine/pair_scorer.h"

#include "search/beam_search.h"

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

std::vector<Answer<PairScore>> score_pairs(Backend& backend, const ModelFile& model,
                                           std::span<const InputPair> pairs,
                                           const ScoringSettings& settings) {
  const Codec codec = model.codec();
  const int most_tokens =
      settings.max_input_length > 0 ? settings.max_input_length : model.search.max_input_length;
  std::vector<Answer<PairScore>> scores(pairs.size());
  std::vector<SourceTokens> sources(pairs.size());
  std::vector<std::vector<Token>> targets(pairs.size());
  std::vector<Example> examples(pairs.size());  // one with no source gets no score
  for (size_t i = 0; i < pairs.size(); ++i) {
    const SourceTokens& source = sources[i] = codec.read(pairs[i].source, most_tokens);
    const std::vector<Token>& target = targets[i] = codec.read_target(pairs[i].target, source);
    std::vector<Warning>& warnings = scores[i].warnings;
    if (std::ssize(target) > settings.max_output_length) {
      warnings.push_back({WarningCode::target_too_long, static_cast<int>(target.size())});
      continue;
    }
    if (source.empty() && !target.empty()) warnings.push_back({WarningCode::source_empty});
    if (source.was_cut) warnings.push_back({WarningCode::source_cut, most_tokens});
    check_vocabulary(source, model, warnings);
    examples[i] = {source.tokens, target, 0, source.copies};
  }

  Context cx(backend);
  const std::vector<double> totals =
      log_probabilities(cx, *model.network, examples, settings.batch_size);
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (examples[i].source.empty()) continue;
    scores[i].value.value = normalized_score(totals[i], targets[i].size(), settings.length_penalty);
  }
  return scores;
}

}  // namespace regard
