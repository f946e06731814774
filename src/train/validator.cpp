#include "train/validator.h"

#include <numeric>

#include "metrics/advice.h"
#include "search/scoring.h"

namespace regard {

Validator::Validator(Backend& backend, const Model& model, const TextCorpus& pairs,
                     const Recipe& recipe, Listener& listener)
    : backend_(&backend),
      model_(&model),
      search_(read_settings<SearchSettings>(model.search)),
      corpus_(encode_corpus(pairs, *model.source, *model.target, search_.model.max_input_length)
                  .corpus) {
  if (recipe.valid_metric == ValidationMetric::loss) return;
  metric_name_ = values_of(recipe).all().at("valid-metric").front().front();
  metric_ = make_metric(metric_name_, {.tokenize = recipe.valid_tokenize});
  for (size_t i = 0; i < pairs.size(); ++i) {
    sources_.emplace_back(pairs.source(i));
    references_.push_back({std::string(pairs.target(i))});
  }
  if (recipe.valid_metric == ValidationMetric::bleu &&
      splits_chinese_badly(recipe.valid_tokenize, references_)) {
    listener.warn(
        "the validation targets are mostly Chinese, so BLEU will take whole clauses for words; add "
        "--valid-tokenize zh");
  }
}

Validation Validator::operator()() const { return {loss(), metric_name_, metric_ ? score() : 0}; }

double Validator::loss() const {
  Context cx(*backend_);
  std::vector<Example> examples(corpus_.size());
  for (size_t i = 0; i < examples.size(); ++i) examples[i] = {corpus_.source[i], corpus_.target[i]};
  const std::vector<double> totals =
      log_probabilities(cx, *model_->network, examples, search_.batch_size);
  const auto tokens = static_cast<double>(corpus_.target.token_count() + corpus_.size());
  return -std::accumulate(totals.begin(), totals.end(), 0.0) / tokens;
}

double Validator::score() const {
  Translator translate(*backend_, {model_}, search_);
  std::vector<std::string> outputs;
  for (Translation& translation : translate(sources_)) {
    outputs.push_back(std::move(translation.outputs.front().text));
  }
  return corpus_score(*metric_, outputs, references_);
}

}  // namespace regard
