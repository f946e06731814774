#include "train/validator.h"

#include <fmt/format.h>

#include <numeric>

#include "base/fail.h"
#include "metrics/advice.h"
#include "search/batching.h"

namespace regard {
namespace {

// Those that search would read whole.
Corpus pairs_for_loss(const TextCorpus& pairs, const ModelFile& model) try {
  return encode_corpus(pairs, model, model.search.max_input_length).corpus;
} catch (const InputError&) {
  encode_corpus(pairs, model, 0);  // throws again unless their length was the cause
  refuse("every validation pair of {} is longer than --max-input-length {}; raise that",
         pairs.name(), model.search.max_input_length);
}

void add_trials(std::vector<Trial>& trials, std::span<const Hypothesis> answers,
                const References& references) {
  const std::unique_ptr<Metric> error = make_metric("word-error");
  for (size_t i = 0; i < answers.size(); ++i) {
    const Hypothesis& best = answers[i];
    const bool is_right = error->score(error->statistics(best.text, references[i])) == 0;
    trials.push_back({best.log_probability, best.tokens.size(), is_right});
  }
}

}  // namespace

std::string Validation::describe() const {
  const std::string text = fmt::format("validation loss {:.4f}", loss);
  return metric.empty() ? text : fmt::format("{}, {} {:.2f}", text, metric, score);
}

Validator::Validator(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
                     const Hyperparameters& hyper, Listener& listener,
                     const TextCorpus& other_answers)
    : backend_(&backend), model_(&model), corpus_(pairs_for_loss(pairs, model)) {
  if (hyper.valid_metric == ValidationMetric::loss) return;
  for (const ModelFile& each : model.each_direction()) {
    const LanguagePair languages = each.text.languages();
    ValidationSet set(pairs.in(languages), hyper, other_answers.in(languages));
    if (set.empty()) continue;
    if (hyper.valid_metric == ValidationMetric::bleu &&
        splits_chinese_badly(hyper.valid_tokenize, set.references())) {
      listener.warn(
          "the validation targets are mostly Chinese, so BLEU will take whole clauses for words; "
          "add --valid-tokenize zh");
    }
    directions_.push_back({&each, std::move(set)});
  }
}

Validation Validator::operator()() const {
  Validation validation = recall(loss(), 0);
  validation.score = 0;
  std::vector<Trial> trials;
  for (const auto& [model, set] : directions_) {
    const std::vector<Hypothesis> answers = set.answer(Session(*model, *backend_), model->search);
    validation.score += set.score(answers) / static_cast<double>(directions_.size());
    if (model_->calibration) add_trials(trials, answers, set.references());
  }
  if (!trials.empty()) validation.calibration = calibrate(trials);
  return validation;
}

Validation Validator::recall(double loss, double signed_score) const {
  if (directions_.empty()) return {.loss = loss, .score = signed_score};
  const ValidationSet& set = directions_.front().set;
  const bool higher = set.metric().higher_is_better();
  return {loss, set.metric_name(), higher ? signed_score : -signed_score, higher};
}

double Validator::loss() const {
  Context cx(*backend_);
  const std::vector<double> totals =
      log_probabilities(cx, *model_->network, corpus_.examples(), kScoredTogether);
  const auto tokens = static_cast<double>(corpus_.target.token_count() + corpus_.size());
  return -std::accumulate(totals.begin(), totals.end(), 0.0) / tokens;
}

}  // namespace regard
