#include "engine/pair_scorer.h"

#include "engine/line.h"

namespace regard {
namespace {

struct Sentence {
  SourceTokens source;
  std::vector<Token> target;
  size_t pair = 0;
};

// As search would have them.
std::vector<Sentence> read_sentences(const ModelFile& model, const InputPair& pair,
                                     int most_tokens) {
  const Codec codec = model.codec();
  std::vector<Sentence> sentences;
  const auto add = [&](const Input& source, std::string_view target) {
    Sentence& sentence =
        sentences.emplace_back(Sentence{codec.read_pair({source, target}, most_tokens)});
    sentence.target = codec.read_target(target, sentence.source);
  };
  if (!model.masker) {
    add(pair.source, pair.target);
    return sentences;
  }
  for (const auto& [source, target] : split_pair(pair, *model.masker))
    add({source, pair.source.tags}, target);
  return sentences;
}

}  // namespace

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
  const int most_tokens =
      settings.max_input_length > 0 ? settings.max_input_length : model.search.max_input_length;
  std::vector<Answer<PairScore>> scores(pairs.size());
  std::vector<Sentence> sentences;
  std::vector<size_t> lengths(pairs.size());  // of the targets, with each sentence's EOS
  for (size_t i = 0; i < pairs.size(); ++i) {
    std::vector<Sentence> own = read_sentences(model, pairs[i], most_tokens);
    std::vector<Warning>& warnings = scores[i].warnings;
    for (const Sentence& sentence : own) lengths[i] += sentence.target.size() + 1;
    const auto tokens = static_cast<int>(lengths[i] - own.size());
    if (tokens > settings.max_output_length) {
      warnings.push_back({WarningCode::target_too_long, tokens});
      continue;
    }
    if (!own.empty() && own.front().source.empty()) {
      if (tokens > 0) warnings.push_back({WarningCode::source_empty});
      continue;
    }
    scores[i].value.value = 0;
    for (Sentence& sentence : own) {
      if (sentence.source.was_cut) warnings.push_back({WarningCode::source_cut, most_tokens});
      check_vocabulary(sentence.source, model, warnings);
      sentence.pair = i;
      sentences.push_back(std::move(sentence));
    }
  }

  std::vector<Example> examples;
  examples.reserve(sentences.size());
  for (const auto& [source, target, pair] : sentences)
    examples.push_back(Example::of(source, target));
  Context cx(backend);
  std::vector<double> totals(pairs.size());
  for (size_t s = 0;
       const double found : log_probabilities(cx, *model.network, examples, settings.batch_size))
    totals[sentences[s++].pair] += found;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (scores[i].value.value && lengths[i] > 0)
      scores[i].value.value = normalized_score(totals[i], lengths[i] - 1, settings.length_penalty);
  }
  return scores;
}

}  // namespace regard
