#include "train/validator.h"

#include <numeric>

#include "search/scoring.h"

namespace regard {

Validator::Validator(Backend& backend, const Model& model, const TextCorpus& pairs,
                     const Recipe& recipe)
    : model_(&model),
      context_(backend),
      search_(read_settings<SearchSettings>(model.search)),
      translator_(backend, {&model}, search_),
      corpus_(encode_corpus(pairs, *model.source, *model.target, search_.max_input_length).corpus) {
  if (recipe.valid_metric == ValidationMetric::loss) return;
  metric_name_ = values_of(recipe).all().at("valid-metric").front().front();
  metric_ = make_metric(metric_name_, {.tokenize = recipe.valid_tokenize});
  for (size_t i = 0; i < pairs.size(); ++i) {
    sources_.emplace_back(pairs.source(i));
    references_.push_back({std::string(pairs.target(i))});
  }
}

Validation Validator::operator()() {
  std::vector<Example> examples(corpus_.size());
  for (size_t i = 0; i < examples.size(); ++i) examples[i] = {corpus_.source[i], corpus_.target[i]};
  const std::vector<double> totals =
      log_probabilities(context_, *model_->network, examples, search_.batch_size);
  const auto tokens = static_cast<double>(corpus_.target.token_count() + corpus_.size());
  Validation result{-std::accumulate(totals.begin(), totals.end(), 0.0) / tokens, metric_name_};
  if (!metric_) return result;

  std::vector<std::string> outputs;
  for (Translation& translation : translator_(sources_)) {
    outputs.push_back(std::move(translation.outputs.front().text));
  }
  result.score = corpus_score(*metric_, outputs, references_);
  return result;
}

}  // namespace regard
